"""The worst errors on generated motion with exact truth.

python -m benchmarks.exactness [METHOD]
"""

import sys

from tests.scenes import MOTIONS, draw, errors, follow


def main(method="correlation"):
    print("| Motion | Centre, px | Size, % | Angle, degrees |\n|---|--:|--:|--:|")
    for name, poses in MOTIONS.items():
        centre, size, angle = errors(follow(map(draw, poses), poses[0].box, method), poses)
        print(f"| {name.capitalize()} | {centre:.2f} | {100 * size:.1f} | {angle:.1f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
