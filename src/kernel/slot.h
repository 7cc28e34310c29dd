/* The layout of an atlas slot, shared by the loader that writes it and the kernels that read it.
 * It is compiled as OpenCL C too, so it holds only `int` and `float`. */
#ifndef ZG_KERNEL_SLOT_H
#define ZG_KERNEL_SLOT_H

/* A lookup table holds a slot's byte offset in the atlas over ZG_SLOT_UNIT, or ZG_NO_SLOT. */
#define ZG_SLOT_UNIT 64
#define ZG_NO_SLOT (-1)

/* How voxels are stored. Images: 8- and 16-bit integers keep their width (signed ones with the top
 * bit flipped) and all else is F32. Labels keep their width and their bits. */
#define ZG_STORED_U8 0
#define ZG_STORED_U16 1
#define ZG_STORED_F32 2
#define ZG_STORED_U32 3
#define ZG_STORED_U64 4
#define ZG_STORED_UNIFORM 5 /* no voxels or bounds: all are `low`, or for labels `id` */

/* 3D bricks have bounds: one 32-bit word for each block of 4 x 4 x 4 slot voxels.
 *
 * Images: block b covers slot voxels 4b - 2 to 4b + 6 on each axis, which is all that a run of four
 * samples centred in the block can read. The word is least | greatest << 16, and
 * fma(code, bound_step, bound_base) is a safe bound, in stored units, on all that is not NaN.
 * Labels: block b covers voxels 4b to 4b + 3, and bit x / 2 + 2 y + 8 z of the word is set if
 * voxel (x, y, z) of the block, or the one that shares its bit, is not 0. */
#define ZG_BLOCK_SHIFT 2
#define ZG_BLOCK_REACH 2

/* A slot is this header, the voxels (first axis fastest) and the bounds. Axes are the grid's.
 * Voxels past the level's edge repeat the edge. ZG_SLOT_UNIT bytes past the last voxel are
 * readable. */
typedef struct {
    /* Level-0 position p is at slot coordinate (p - anchor) * inverse_scale + offset. */
    int anchor[3];
    float inverse_scale[3], offset[3];
    int stored;
    float low, high; /* of all voxels that are not NaN, in stored units; NaN if none */
    float bias;      /* data value = stored value + bias */
    float bound_base, bound_step;
    int bounds_at; /* bytes from the start of the slot; 0 if there are none */

    int size[3];   /* voxels in the slot */
    int corner[3]; /* the level's index of slot voxel 0; may be negative */
    int blocks[3]; /* ceil(size / 4) */
    int level;
    int id[2];        /* low and high word, not sign-extended */
    int usual_bounds; /* 3D images: a word of bounds that lies within most blocks' */
    int labelled[3];  /* 3D labels: the first block that has any, plus 256 times the one after the
                         last */
} zg_slot;

#define ZG_SLOT_VOXELS_AT 128

#endif
