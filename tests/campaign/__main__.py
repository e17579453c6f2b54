import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[1])  # Where `campaign` and `support` are.
    from campaign.runner import main

    sys.exit(main())
