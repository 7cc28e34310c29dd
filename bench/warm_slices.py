"""Prints the time of a warm three-channel slice between two levels, so that both are sampled."""

import json
import statistics
import sys

FRAMES = 60


def main(store: str) -> None:
    import ziggurat

    scene = ziggurat.Scene(store, device="cpu", size=(1920, 1080), pixel_size=1.5)
    picture = scene.render()
    for frame in range(FRAMES):
        scene.render(out=picture, pixel_size=1.5 - 0.2 * frame / FRAMES)
    print(json.dumps({"ms": statistics.median(scene.stats()["frame_ms"][1:])}))


if __name__ == "__main__":
    main(sys.argv[1])
