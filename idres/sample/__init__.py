"""A made-up company's exports from four systems, with the truth about who is who."""

from idres.sample.systems import sample_files, write_sample

__all__ = ["sample_files", "write_sample"]
