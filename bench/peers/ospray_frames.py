"""Usage: ospray_frames VIEW FOLDER LIBRARY   OSPRay's frame time for iso or composite."""

import ctypes
import json
import os
import sys
from ctypes import c_float, c_int, c_int64, c_void_p
from typing import Any

import numpy as np

from ..view import View
from .common import Array, Pyramid, as_channels, time_turns

# From OSPEnums.h.
OBJECT, UINT, FLOAT, VEC3F, BOX1F = 0x8000000, 4500, 6000, 6002, 10000
MEMBER_TYPES = {"geometry": 104, "instance": 108, "light": 109, "volume": 115}
VOXEL_TYPES = {"uint8": 2500, "int16": 3000, "uint16": 3500, "float32": FLOAT}
RGBA8, COLOR, POINT_FILTER = 1, 1, 0


class Ospray:
    def __init__(self, path: str) -> None:
        self.library = ctypes.CDLL(path)
        self.shared: list[Array] = []
        threads = f"--osp:num-threads={len(os.sched_getaffinity(0))}"
        words = (ctypes.c_char_p * 3)(b"bench", threads.encode(), b"--osp:error-output=cerr")
        if self.library.ospInit(ctypes.byref(c_int(3)), words):
            sys.exit("OSPRay did not start")

    def call(self, name: str, *arguments: Any) -> c_void_p:
        function = getattr(self.library, f"osp{name}")
        function.restype = c_void_p
        return c_void_p(function(*arguments))

    def data(self, array: Array, kind: int, *counts: int) -> c_void_p:
        self.shared.append(array)
        layout = [c_int64(x) for n in (*counts, 1, 1)[:3] for x in (n, 0)]
        return self.call("NewSharedData", c_void_p(array.ctypes.data), kind, *layout, None, None)

    def set(self, handle: c_void_p, **parameters: Any) -> c_void_p:
        """A list holds one member, a tuple is a vector, and an int is an enumeration."""
        for name, value in parameters.items():
            key = name.encode()
            if isinstance(value, list):
                self.call("SetObjectAsData", handle, key, OBJECT + MEMBER_TYPES[name], value[0])
            elif isinstance(value, tuple):
                kind = VEC3F if len(value) == 3 else BOX1F
                self.call("SetParam", handle, key, kind, (c_float * len(value))(*value))
            elif isinstance(value, c_void_p):
                self.call("SetObject", handle, key, value)
            elif isinstance(value, int):
                self.call("SetUInt", handle, key, value)
            else:
                self.call("SetFloat", handle, key, c_float(value))
        self.call("Commit", handle)
        return handle

    def new(self, kind: str, argument: Any = None, **parameters: Any) -> c_void_p:
        return self.set(self.call(f"New{kind}", argument), **parameters)


def new_group(osp: Ospray, view: View, data: Array, voxel: Array) -> c_void_p:
    voxels = osp.data(data, VOXEL_TYPES[data.dtype.name], *data.shape[::-1])
    volume = osp.new("Volume", b"structuredRegular", data=voxels, gridSpacing=tuple(voxel))
    if view.mode == "iso":
        surface = osp.new("Geometry", b"isosurface", volume=volume, isovalue=view.threshold)
        model = osp.new("GeometricModel", surface, material=osp.new("Material", b"obj"))
        return osp.new("Group", geometry=[model])
    grey = np.linspace(1 / 13, 1, 256, dtype=np.float32).repeat(3)
    extinction = -np.log1p(-np.linspace(0, view.peak_opacity, 256)) / voxel.min()
    transfer = osp.new(
        "TransferFunction",
        b"piecewiseLinear",
        color=osp.data(grey, VEC3F, 256),
        opacity=osp.data(extinction.astype(np.float32), FLOAT, 256),
        value=(view.clear_below, view.window[1]),
    )
    return osp.new("Group", volume=[osp.new("VolumetricModel", volume, transferFunction=transfer)])


def main(description: str, folder: str, library: str) -> None:
    view, osp = View(**json.loads(description)), Ospray(library)
    pyramid, (width, height) = Pyramid(view.store), view.size
    (data,) = as_channels(pyramid.level(0).read().result())
    middle = (np.array(data.shape[::-1]) - 1) * pyramid.voxel / 2
    instance = osp.new("Instance", new_group(osp, view, data, pyramid.voxel))
    lamp = osp.new("Light", b"distant", intensity=np.pi)
    world = osp.new("World", instance=[instance], light=[lamp])
    renderer = osp.new("Renderer", b"scivis", pixelFilter=POINT_FILTER)
    lens = {"fovy": float(view.fov)} if view.fov else {"height": height * view.pixel_size}
    kind = b"perspective" if view.fov else b"orthographic"
    camera = osp.new("Camera", kind, aspect=width / height, **lens)
    frame = osp.call("NewFrameBuffer", width, height, RGBA8, COLOR)

    def draw(turn: int) -> Array:
        forward, up = view.axes(turn)
        eye = middle - np.multiply(forward, view.eye_distance(2 * middle.sum()))
        osp.set(camera, position=tuple(eye), direction=forward, up=up)
        osp.set(lamp, direction=forward)
        osp.set(world)
        # OSPRay's rate counts samples along the axis that the ray follows most.
        in_voxels = np.abs(forward / pyramid.voxel)
        osp.set(renderer, volumeSamplingRate=np.linalg.norm(in_voxels) / in_voxels.max())
        osp.call("RenderFrameBlocking", frame, renderer, camera, world)
        mapped = osp.call("MapFrameBuffer", frame, COLOR)
        pixels = np.frombuffer(ctypes.string_at(mapped, 4 * width * height), np.uint8)
        osp.call("UnmapFrameBuffer", mapped, frame)
        return pixels.reshape(height, width, 4)[::-1, :, :3]

    time_turns(draw, view, folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
