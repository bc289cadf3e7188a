"""``python -m omicport``."""

from omicport.cli import main

if __name__ == "__main__":
    main()
