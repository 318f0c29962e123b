"""A made-up company's exports for each job, with the truth about them."""

from idres.sample.systems import ANSWERS, sample_files, write_sample

__all__ = ["ANSWERS", "sample_files", "write_sample"]
