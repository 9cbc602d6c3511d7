"""Reproduce the two papers' comparisons, and time the published methods.

    python bench/reproduce.py [tables | equal | plot | speed | warm | large]...

Each section prints Markdown for docs/reproduction.md. All work is on one thread, in RGB.
"""

from common import run_sections
from reproduction import plot, speed, tables

if __name__ == "__main__":
    run_sections(
        {
            "tables": tables.print_all,
            "equal": tables.print_equal_work,
            "plot": plot.draw,
            "speed": speed.print_targets,
            "warm": speed.print_warm_start,
            "large": speed.print_growth,
        }
    )
