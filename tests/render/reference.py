"""A slow renderer in double precision, written from the manual. Vectors are (x, y, z)."""

import itertools
from dataclasses import asdict, dataclass, field, replace

import numpy as np

from support import write_image, write_labels


@dataclass(frozen=True)
class Camera:
    center: tuple
    pixel_size: float
    size: tuple = (48, 40)
    azimuth: float = 0
    elevation: float = 0
    roll: float = 0
    fov: float = 0

    def but(self, **changes):
        return replace(self, **changes)

    @property
    def options(self):
        return asdict(self) | {"center": dict(zip("xyz", map(float, self.center)))}

    @property
    def axes(self):
        """Right, down and forward."""
        angles = np.radians([self.azimuth, self.elevation, self.roll])
        (sa, se, sr), (ca, ce, cr) = np.sin(angles).round(15), np.cos(angles).round(15)
        right, down = np.array([ca, 0, -sa]), np.array([-sa * se, ce, -ca * se])
        return cr * right + sr * down, cr * down - sr * right, np.array([sa * ce, se, ca * ce])

    @property
    def eye_distance(self):
        half_height = self.size[1] * self.pixel_size / 2
        return half_height / np.tan(np.radians(self.fov / 2)) if self.fov else np.inf

    def panned(self, columns, rows):
        right, down, _ = self.axes
        return self.but(center=self.center + (columns * right + rows * down) * self.pixel_size)

    def points(self):
        """The world position of each pixel, as (H, W, 3)."""
        right, down, _ = self.axes
        i, j = (np.arange(n) - (n - 1) / 2 for n in self.size)
        return self.center + (i[None, :, None] * right + j[:, None, None] * down) * self.pixel_size

    def directions(self):
        """Each pixel's ray, scaled to advance by 1 along forward."""
        return self.axes[2] + (self.points() - self.center) / self.eye_distance


def xyz(items, filler):
    return np.array([*items[::-1], filler, filler, filler][:3], float)


@dataclass
class Specimen:
    """A pyramid of (c,) z, y, x arrays. Its tuples are z, y, x, as in the store."""

    levels: list
    voxel: tuple = (1, 1, 1)
    origin: tuple = (0, 0, 0)
    affine: np.ndarray = field(default_factory=lambda: np.eye(4)[:3])  # applied in the world
    path: object = None

    def write(self, path, labels=False, **options):
        writer = write_labels if labels else write_image
        self.path = writer(path, self.levels, voxel=self.voxel, origin=self.origin, **options)
        return self

    def shape(self, level=0):
        return xyz(self.levels[level].data.shape, 1)

    @property
    def linear(self):
        return self.affine[:, :3] * xyz(self.voxel, 1)

    @property
    def smallest_edge(self):
        return np.linalg.norm(self.linear, axis=0).min()

    def to_world(self, p):
        return p @ self.linear.T + self.affine @ [*xyz(self.origin, 0), 1]

    def from_world(self, points):
        return (points - self.to_world(np.zeros(3))) @ np.linalg.inv(self.linear).T

    def to_base(self, u, level):
        return u * xyz(self.levels[level].scale, 1) + xyz(self.levels[level].shift, 0)

    def to_level(self, p, level):
        return (p - xyz(self.levels[level].shift, 0)) / xyz(self.levels[level].scale, 1)

    def camera(self, size=(48, 40), zoom=1, **angles):
        """Slightly off the middle and at no round scale, so that no pixel lies on a voxel face."""
        across = np.linalg.norm(self.linear @ self.shape()) / max(size)
        center = self.to_world((self.shape() - 1) / 2 + [0.137, -0.211, 0.173])
        return Camera(tuple(center), float(across * 0.8713 / zoom), size, **angles)

    def inside(self, p, level=0, margin=-0.5):
        """Whether level-0 positions lie `margin` of its voxels within a level's outer centres."""
        u = self.to_level(p, level)
        return ((u >= margin) & (u <= self.shape(level) - 1 - margin)).all(axis=-1)

    def voxels(self, index, level):
        data = self.levels[level].data
        x, y, z = np.moveaxis(np.clip(index, 0, self.shape(level) - 1).astype(int), -1, 0)
        return data.reshape(-1, *data.shape[-3:])[:, z, y, x]

    def sample(self, p, level=0, nearest=False):
        """The channels at level-0 positions. Beyond the outer voxel centres, the edge repeats."""
        u = self.to_level(p, level)
        if nearest:
            return self.voxels(np.floor(u + 0.5), level)
        low = np.floor(u)
        shares = np.moveaxis([low + 1 - u, u - low], -1, 0)
        return sum(
            self.voxels(low + (i, j, k), level) * (shares[0, i] * shares[1, j] * shares[2, k])
            for i, j, k in itertools.product((0, 1), repeat=3)
        )


def slice_positions(specimen, camera, level=0):
    """The level-0 position that each pixel shows, and whether there is data there."""
    p = specimen.from_world(camera.points())
    inside = specimen.inside(p)
    for axis in range(3):
        if np.ptp(p[..., axis]) < 1e-9:
            plane = np.clip(
                np.floor(specimen.to_level(p, level) + 0.5), 0, specimen.shape(level) - 1
            )
            p[..., axis] = specimen.to_base(plane, level)[..., axis]
    return p, inside


def slice_values(specimen, camera, level=0, nearest=False):
    p, inside = slice_positions(specimen, camera, level)
    return np.where(inside, specimen.sample(p, level, nearest), np.nan)


def box_planes(low, high):
    """Half-spaces (normal, distance) that keep normal . point <= distance."""
    return [*zip(-np.eye(3), -np.asarray(low, float)), *zip(np.eye(3), high)]


def crossing(origins, directions, planes):
    """The first and last t at which origin + t * direction is within all half-spaces."""
    enter, leave = np.full(origins.shape[:-1], -np.inf), np.full(origins.shape[:-1], np.inf)
    for normal, distance in planes:
        room, speed = distance - origins @ normal, directions @ normal
        with np.errstate(divide="ignore", invalid="ignore"):
            enter = np.where(speed < 0, np.maximum(enter, room / speed), enter)
            leave = np.where(speed > 0, np.minimum(leave, room / speed), leave)
        leave = np.where((speed == 0) & (room < 0), -np.inf, leave)
    return enter, leave


class Rays:
    """The part of each pixel's ray that is inside the specimen. t is depth behind the centre."""

    def __init__(self, specimen, camera, planes=(), slab=np.inf):
        self.specimen = specimen
        self.points, self.directions = camera.points(), camera.directions()
        self.start = specimen.from_world(self.points)
        self.heading = self.directions @ np.linalg.inv(specimen.linear).T
        box = box_planes([-0.5] * 3, specimen.shape() - 0.5)
        enter, leave = crossing(self.start, self.heading, box)
        near, far = crossing(self.points, self.directions, planes)
        enter = np.maximum(np.maximum(enter, near), -min(slab / 2, camera.eye_distance))
        leave = np.minimum(np.minimum(leave, far), slab / 2)
        self.hit = leave > enter
        self.enter, self.leave = np.where(self.hit, enter, 0), np.where(self.hit, leave, 0)

    def at(self, t):
        return self.start[..., None, :] + t[..., None] * self.heading[..., None, :]

    def world(self, t):
        return self.points + t[..., None] * self.directions

    def length_in_voxels(self, level=0):
        heading = self.heading / xyz(self.specimen.levels[level].scale, 1)
        return (self.leave - self.enter) * np.linalg.norm(heading, axis=-1)

    def depths(self, count):
        shares = (np.arange(count) + 0.5) / count
        return self.enter[..., None] + (self.leave - self.enter)[..., None] * shares

    def march(self, level=0, nearest=False, count=96):
        """Evenly spaced samples as (C, H, W, count), and the world length that each stands for."""
        samples = self.specimen.sample(self.at(self.depths(count)), level, nearest)
        step = (self.leave - self.enter) * np.linalg.norm(self.directions, axis=-1) / count
        return samples.astype(float), step[..., None]

    def first_label(self, level=0, shown=None):
        """The first id other than 0 among all voxels that each ray crosses, and its depth."""
        specimen, cuts = self.specimen, [self.enter[..., None], self.leave[..., None]]
        for axis, size in enumerate(specimen.shape(level)):
            faces = specimen.to_base(np.arange(size + 1)[:, None] - 0.5, level)[:, axis]
            with np.errstate(divide="ignore"):
                cuts.append((faces - self.start[..., axis, None]) / self.heading[..., axis, None])
        cuts = np.sort(np.clip(np.concatenate(cuts, axis=-1), cuts[0], cuts[1]))
        (ids,) = specimen.sample(self.at((cuts[..., 1:] + cuts[..., :-1]) / 2), level, nearest=True)
        ids = np.where((np.diff(cuts) > 0) & (shown is None or np.isin(ids, shown)), ids, 0)
        first = (ids != 0).argmax(axis=-1)[..., None]
        return (np.take_along_axis(found, first, -1)[..., 0] for found in (ids, cuts))

    def surface(self, threshold, level=0, channel=0):
        """The depth at which each ray first reaches `threshold`, or NaN."""
        depths = self.depths(160)
        above = self.specimen.sample(self.at(depths), level)[channel] >= threshold
        far = np.take_along_axis(depths, above.argmax(axis=-1)[..., None], -1)
        near = np.maximum(far - np.diff(depths[..., :2]), self.enter[..., None])
        for _ in range(16):
            middle = (near + far) / 2
            inside = self.specimen.sample(self.at(middle), level)[channel] >= threshold
            near, far = np.where(inside, near, middle), np.where(inside, middle, far)
        return np.where(self.hit & above.any(axis=-1), far[..., 0], np.nan)


@dataclass(frozen=True)
class Style:
    color: tuple = (255, 255, 255)
    window: tuple = (0, 1000)
    gamma: float = 1
    opacity: tuple = ((100, 0), (1000, 0.15))
    threshold: float = 450

    def windowed(self, values):
        low, high = self.window
        return np.nan_to_num(np.clip((values - low) / (high - low), 0, 1)) ** self.gamma

    def colored(self, values):
        return self.windowed(values)[..., None] * self.color

    def extinction(self, values):
        return -np.log1p(-np.interp(values, *zip(*self.opacity)))

    @property
    def arguments(self):
        options = {
            "--color": "#" + bytes(self.color).hex(),
            "--window": "{}:{}".format(*self.window),
            "--gamma": self.gamma,
            "--opacity": ",".join(f"{value}:{opacity}" for value, opacity in self.opacity),
            "--threshold": self.threshold,
        }
        return list(itertools.chain(*options.items()))


def channel_arguments(styles):
    return [word for i, style in enumerate(styles) for word in ("--channel", i, *style.arguments)]


def project(rays, mode, **sampling):
    """The data values of mip, minip or mean."""
    reduce = {"mip": np.max, "minip": np.min, "mean": np.mean}[mode]
    return np.where(rays.hit, reduce(rays.march(**sampling)[0], axis=-1), np.nan)


def added(channels, styles):
    return np.minimum(sum(style.colored(v) for style, v in zip(styles, channels)), 255)


def in_front(amounts):
    """The sum along the ray up to the middle of each step."""
    return amounts.cumsum(axis=-1) - amounts / 2


def attenuated_mip(rays, styles, attenuation, **sampling):
    samples, step = rays.march(**sampling)
    picture = 0
    for style, channel in zip(styles, samples):
        w = style.windowed(channel)
        passed = in_front(w * step / rays.specimen.smallest_edge)
        picture += (w * np.exp(-attenuation * passed)).max(axis=-1)[..., None] * style.color
    return np.minimum(picture, 255) * rays.hit[..., None]


def composite(rays, styles, **sampling):
    samples, step = rays.march(**sampling)
    edges = step / rays.specimen.smallest_edge
    return blend(styles, samples, [s.extinction(v) * edges for s, v in zip(styles, samples)])


def blend(styles, samples, depths):
    """From each step's optical depth: the picture, and the share of light from behind."""
    total = sum(depths)
    weight = np.exp(total - total.cumsum(axis=-1)) * -np.expm1(-total) / np.maximum(total, 1e-300)
    glow = sum((weight * d)[..., None] * s.colored(v) for d, s, v in zip(depths, styles, samples))
    return glow.sum(axis=-2), np.exp(-total.sum(axis=-1))


def lighting(normals):
    """Diffuse light and highlight, for unit normals in (right, down, forward) that face away."""
    key, fill, halfway = [0.42, 0.56, 0.714], [-0.8, -0.2, 0.566], [0.227, 0.302, 0.926]
    facing = [(normals @ lamp).clip(0, 1) for lamp in (key, fill, [0, 0, 1], halfway)]
    return 0.16 + 0.58 * facing[0] + 0.12 * facing[1] + 0.22 * facing[2], 0.22 * facing[3] ** 40


def isosurface(rays, camera, styles, level=0):
    """Normals are central differences, one voxel to each side. A cut faces the viewer."""
    specimen, nearest, picture = rays.specimen, np.inf, 0
    reach = xyz(specimen.levels[level].scale, 1)
    for channel, style in enumerate(styles):
        depth = rays.surface(style.threshold, level, channel)
        p = rays.at(np.nan_to_num(depth)[..., None])
        ahead, behind = (specimen.sample(p + np.diag(d), level)[channel] for d in (reach, -reach))
        normals = (
            (ahead - behind) / reach @ np.linalg.inv(specimen.linear) @ np.transpose(camera.axes)
        )
        normals[(depth - rays.enter < 1e-3) | ~normals.any(axis=-1)] = 0, 0, 1
        normals /= np.copysign(np.linalg.norm(normals, axis=-1), normals[..., 2])[..., None]
        diffuse, highlight = lighting(normals)
        lit = diffuse[..., None] * style.color + 255 * highlight[..., None]
        picture = np.where((depth < nearest)[..., None], lit.clip(0, 255), picture)
        nearest = np.fmin(nearest, depth)
    return picture


def picture(specimen, camera, mode, styles, planes=(), slab=np.inf, attenuation=0, **sampling):
    """What `ziggurat render` should write, before rounding."""
    if mode == "slice":
        return added(slice_values(specimen, camera, **sampling), styles)
    rays = Rays(specimen, camera, planes, slab)
    if mode == "attenuated-mip":
        return attenuated_mip(rays, styles, attenuation, **sampling)
    if mode == "composite":
        return composite(rays, styles, **sampling)[0]
    if mode == "iso":
        return isosurface(rays, camera, styles, **sampling)
    return added(project(rays, mode, **sampling), styles)
