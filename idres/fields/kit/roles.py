"""What a column can mean."""

from enum import StrEnum


class Role(StrEnum):
    EMPLOYEE_ID = "employee_id"
    FULL_NAME = "full_name"
    FIRST_NAME = "first_name"
    MIDDLE_NAME = "middle_name"
    LAST_NAME = "last_name"
    PREFERRED_NAME = "preferred_name"
    PREVIOUS_NAME = "previous_name"
    SUFFIX = "suffix"
    EMAIL = "email"
    PHONE = "phone"
    DOB = "dob"
    DOB_YEAR = "dob_year"
    DOB_MONTH = "dob_month"
    DOB_DAY = "dob_day"
    GOV_ID = "gov_id"
    GENDER = "gender"
    HIRE_DATE = "hire_date"
    HIRE_YEAR = "hire_year"
    HIRE_MONTH = "hire_month"
    HIRE_DAY = "hire_day"
    TENURE = "tenure"
    STREET = "street"
    POSTCODE = "postcode"
    CITY = "city"
    REGION = "region"
    DEPARTMENT = "department"
    TITLE = "title"
    LOCATION = "location"
    CLIENT = "client"
    ASSIGNMENT_START = "assignment_start"
    ASSIGNMENT_END = "assignment_end"
    WORK_DATE = "work_date"
    MANAGER_NAME = "manager_name"
    MANAGER_EMAIL = "manager_email"
    MANAGER_ID = "manager_id"
    EVIDENCE = "evidence"
    OTHER = "other"

    @property
    def label(self) -> str:
        return _LABELS.get(self, self.value.replace("_", " ").capitalize())


_LABELS = {
    Role.EMPLOYEE_ID: "Person's id",
    Role.PREVIOUS_NAME: "Previous surname",
    Role.SUFFIX: "Suffix (Jr, III)",
    Role.DOB: "Birth date",
    Role.DOB_YEAR: "Birth year",
    Role.DOB_MONTH: "Birth month",
    Role.DOB_DAY: "Birth day",
    Role.GOV_ID: "Government id",
    Role.TENURE: "Tenure in years",
    Role.REGION: "State or region",
    Role.TITLE: "Job title",
    Role.LOCATION: "Work location",
    Role.WORK_DATE: "Date worked",
    Role.EVIDENCE: "Other evidence",
    Role.OTHER: "Not used to match",
}

NAME_ROLES = (Role.FULL_NAME, Role.FIRST_NAME, Role.LAST_NAME, Role.PREFERRED_NAME)
DATE_ROLES = (Role.DOB, Role.HIRE_DATE, Role.ASSIGNMENT_START, Role.ASSIGNMENT_END, Role.WORK_DATE)
# A file needs one of these, or nothing in it says who a row is about.
IDENTIFYING_ROLES = (*NAME_ROLES, Role.EMPLOYEE_ID, Role.EMAIL, Role.PHONE, Role.GOV_ID)
