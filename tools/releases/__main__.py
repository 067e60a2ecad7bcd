"""Fetches a kit into the cache and prints where it is."""

import argparse
import subprocess
import sys

from releases.kits import KITS, fetch_kit, include_folders


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/fetch-kit", description=__doc__)
    parser.add_argument("kit", choices=KITS)
    parser.add_argument(
        "--include", action="store_true", help="print the value for CUBLAS_LAZY_CUDA_INCLUDE"
    )
    arguments = parser.parse_args()
    try:
        folder = fetch_kit(arguments.kit)
    except (subprocess.CalledProcessError, LookupError, OSError) as error:
        sys.exit(f"Could not fetch kit {arguments.kit}: {error}")
    print(";".join(map(str, include_folders(folder))) if arguments.include else folder)


main()
