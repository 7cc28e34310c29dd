"""Usage: vtk_frames VIEW FOLDER opengl|fixed-point   VTK's frame time for mip or composite."""

import json
import os
import sys

import numpy as np
import vtkmodules.vtkRenderingOpenGL2  # noqa: F401
from vtkmodules import vtkCommonCore, vtkCommonDataModel, vtkRenderingCore
from vtkmodules.util import numpy_support
from vtkmodules.vtkRenderingVolume import vtkFixedPointVolumeRayCastMapper
from vtkmodules.vtkRenderingVolumeOpenGL2 import vtkOpenGLGPUVolumeRayCastMapper

from ..view import View
from .common import Array, Pyramid, as_channels, time_turns

MAX_COMPONENTS = 4


def new_mapper(kind: str) -> object:
    if kind == "opengl":
        return vtkOpenGLGPUVolumeRayCastMapper(use_jittering=False, max_memory_in_bytes=1 << 34)
    threads = len(os.sched_getaffinity(0))
    return vtkFixedPointVolumeRayCastMapper(
        number_of_threads=threads, intermix_intersecting_geometry=False
    )


def appearance(view: View, components: int, edge: float) -> object:
    look = vtkRenderingCore.vtkVolumeProperty()
    look.SetInterpolationTypeToLinear()
    for component in range(components):
        color = vtkRenderingCore.vtkColorTransferFunction()
        color.AddRGBPoint(view.window[0], 0, 0, 0)
        color.AddRGBPoint(view.window[1], 1, 1, 1)
        opacity = vtkCommonDataModel.vtkPiecewiseFunction()
        opacity.AddPoint(view.clear_below, 1 if view.mode == "mip" else 0)
        opacity.AddPoint(view.window[1], 1 if view.mode == "mip" else view.peak_opacity)
        look.SetColor(component, color)
        look.SetScalarOpacity(component, opacity)
        look.SetScalarOpacityUnitDistance(component, edge)
    return look


class Scene:
    def __init__(self, view: View, channels: Array, voxel: Array, kind: str) -> None:
        self.view, self.voxel = view, voxel
        self.extent = (np.array(channels.shape[:0:-1]) - 1) * voxel
        self.renderer = vtkRenderingCore.vtkRenderer()
        self.mappers = [
            self.add_volume(channels[first : first + MAX_COMPONENTS], kind)
            for first in range(0, len(channels), MAX_COMPONENTS)
        ]
        self.window = vtkRenderingCore.vtkRenderWindow(off_screen_rendering=True, multi_samples=0)
        self.window.SetSize(*view.size)
        self.window.AddRenderer(self.renderer)

    def add_volume(self, channels: Array, kind: str) -> vtkRenderingCore.vtkAbstractVolumeMapper:
        interleaved = np.ascontiguousarray(channels.reshape(len(channels), -1).T)
        grid = vtkCommonDataModel.vtkImageData(dimensions=channels.shape[:0:-1])
        grid.SetSpacing(*self.voxel)
        grid.GetPointData().SetScalars(numpy_support.numpy_to_vtk(interleaved))
        volume = vtkRenderingCore.vtkVolume(mapper=new_mapper(kind))
        volume.SetProperty(appearance(self.view, len(channels), self.voxel.min()))
        mapper = volume.GetMapper()
        mapper.SetInputData(grid)
        mapper.SetAutoAdjustSampleDistances(False)
        if self.view.mode == "mip":
            mapper.SetBlendModeToMaximumIntensity()
        self.renderer.AddVolume(volume)
        return mapper

    def draw(self, turn: int) -> Array:
        view, (width, height) = self.view, self.view.size
        forward, up = map(np.array, view.axes(turn))
        for mapper in self.mappers:
            mapper.SetSampleDistance(1 / np.linalg.norm(forward / self.voxel))
        camera, middle = self.renderer.GetActiveCamera(), self.extent / 2
        camera.SetParallelProjection(not view.fov)
        camera.SetParallelScale(height * view.pixel_size / 2)
        camera.SetViewAngle(view.fov)
        camera.SetFocalPoint(*middle)
        camera.SetPosition(*middle - forward * view.eye_distance(float(self.extent.sum())))
        camera.SetViewUp(*up)
        self.renderer.ResetCameraClippingRange()
        self.window.Render()
        pixels = vtkCommonCore.vtkUnsignedCharArray()
        self.window.GetPixelData(0, 0, width - 1, height - 1, True, pixels, 0)
        return np.flipud(numpy_support.vtk_to_numpy(pixels).reshape(height, width, 3))


def main(description: str, folder: str, kind: str) -> None:
    view = View(**json.loads(description))
    pyramid = Pyramid(view.store)
    channels = as_channels(pyramid.level(0).read().result())
    time_turns(Scene(view, channels, pyramid.voxel, kind).draw, view, folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
