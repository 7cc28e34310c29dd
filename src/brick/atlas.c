#include "brick/atlas.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/numbers.h"

enum {
    HUGE_PAGE = 2 << 20,
    HOLES_TRIED = 16 /* in the class whose holes may be too small */
};

zg_status zg_atlas_open(size_t bytes, zg_atlas *atlas, zg_error *err) {
    *atlas = (zg_atlas){.bytes = bytes, .mapped_bytes = bytes + HUGE_PAGE};
    TAILQ_INIT(&atlas->blocks);
    void *mapping = mmap(nullptr, atlas->mapped_bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return zg_fail(err, ZG_ERR_MEMORY, "cannot reserve %zu MiB for bricks: %s; lower --memory",
                       bytes >> 20, strerror(errno));
    atlas->mapping = mapping;
    atlas->memory = (uint8_t *)mapping + -(uintptr_t)mapping % HUGE_PAGE;
#ifdef MADV_HUGEPAGE
    /* Far fewer page faults while loading, and TLB misses while drawing. It is only advice. */
    (void)madvise(atlas->memory, bytes / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#endif
    return ZG_OK;
}

void zg_atlas_close(zg_atlas *atlas) {
    for (zg_block *block = TAILQ_FIRST(&atlas->blocks), *next; block; block = next) {
        next = zg_block_after(block);
        free(block);
    }
    if (atlas->mapping)
        munmap(atlas->mapping, atlas->mapped_bytes);
}

static int class_of(size_t bytes) {
    return 63 - __builtin_clzll(bytes);
}

static zg_block *find_hole(zg_atlas *atlas, size_t bytes) {
    for (int size_class = class_of(bytes); size_class < ZG_HOLE_CLASSES; size_class++) {
        zg_block *hole = LIST_FIRST(&atlas->holes[size_class]);
        for (int tried = 0; hole && tried < HOLES_TRIED; tried++, hole = LIST_NEXT(hole, by_size))
            if (hole->bytes >= bytes)
                return hole;
    }
    return nullptr;
}

static zg_block *extend(zg_atlas *atlas, size_t bytes) {
    const zg_block *last = TAILQ_LAST(&atlas->blocks, zg_block_list);
    size_t end = last ? last->at + last->bytes : 0;
    zg_block *block = bytes <= atlas->bytes - end ? malloc(sizeof *block) : nullptr;
    if (block) {
        *block = (zg_block){.at = end, .bytes = bytes};
        TAILQ_INSERT_TAIL(&atlas->blocks, block, by_address);
        atlas->used += bytes;
    }
    return block;
}

zg_block *zg_atlas_take(zg_atlas *atlas, size_t bytes) {
    zg_block *block = find_hole(atlas, bytes);
    if (!block)
        return extend(atlas, bytes);
    LIST_REMOVE(block, by_size);
    block->hole = false;
    atlas->used += block->bytes;
    zg_atlas_shrink(atlas, block, bytes);
    return block;
}

/* Without memory to describe the rest, the block keeps it. */
void zg_atlas_shrink(zg_atlas *atlas, zg_block *block, size_t bytes) {
    zg_block *rest = bytes < block->bytes ? malloc(sizeof *rest) : nullptr;
    if (!rest)
        return;
    *rest = (zg_block){.at = block->at + bytes, .bytes = block->bytes - bytes};
    block->bytes = bytes;
    TAILQ_INSERT_AFTER(&atlas->blocks, block, rest, by_address);
    zg_atlas_give(atlas, rest);
}

static void absorb(zg_atlas *atlas, zg_block *block, zg_block *neighbour) {
    if (!neighbour || !neighbour->hole)
        return;
    block->at = neighbour->at < block->at ? neighbour->at : block->at;
    block->bytes += neighbour->bytes;
    LIST_REMOVE(neighbour, by_size);
    TAILQ_REMOVE(&atlas->blocks, neighbour, by_address);
    free(neighbour);
}

zg_block *zg_atlas_give(zg_atlas *atlas, zg_block *block) {
    atlas->used -= block->bytes;
    absorb(atlas, block, zg_block_before(block));
    absorb(atlas, block, zg_block_after(block));
    if (!zg_block_after(block)) {
        TAILQ_REMOVE(&atlas->blocks, block, by_address);
        free(block);
        return nullptr;
    }
    block->hole = true;
    block->owner = nullptr;
    LIST_INSERT_HEAD(&atlas->holes[class_of(block->bytes)], block, by_size);
    return block;
}

bool zg_atlas_slide(zg_atlas *atlas, zg_block *block) {
    zg_block *hole = zg_block_before(block);
    if (!hole || !hole->hole)
        return false;
    memmove(atlas->memory + hole->at, atlas->memory + block->at, block->bytes);
    block->at = hole->at;
    hole->at = block->at + block->bytes;
    LIST_REMOVE(hole, by_size);
    TAILQ_REMOVE(&atlas->blocks, hole, by_address);
    TAILQ_INSERT_AFTER(&atlas->blocks, block, hole, by_address);
    atlas->used += hole->bytes;
    zg_atlas_give(atlas, hole);
    return true;
}

void *zg_atlas_claim_page(zg_atlas *atlas, const zg_block *block, int pages_ahead) {
    const zg_block *last = TAILQ_LAST(&atlas->blocks, zg_block_list);
    size_t own = block->at / HUGE_PAGE * HUGE_PAGE;
    size_t page = ZG_MAX(atlas->paged, own + HUGE_PAGE);
    if (page > own + (size_t)pages_ahead * HUGE_PAGE || page + HUGE_PAGE > last->at + last->bytes)
        return nullptr;
    atlas->paged = page + HUGE_PAGE;
    return atlas->memory + page;
}

void zg_atlas_page_in(void *page) {
#ifdef MADV_POPULATE_WRITE
    if (page)
        (void)madvise(page, HUGE_PAGE, MADV_POPULATE_WRITE);
#else
    (void)page;
#endif
}
