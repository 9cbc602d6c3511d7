"""Reproduce the two papers' comparisons, and time the published methods.

    python bench/reproduce.py [tables | maps | importance | plot | warm | targets]...

Each section but `targets` prints Markdown for docs/reproduction.md. All work is on one thread, in
RGB.
"""

from common import run_sections
from reproduction import plot, speed, tables

if __name__ == "__main__":
    run_sections(
        {
            "tables": tables.print_all,
            "maps": tables.print_maps,
            "importance": tables.print_importance,
            "plot": plot.draw,
            "warm": speed.print_warm_start,
            "targets": speed.print_targets,
        }
    )
