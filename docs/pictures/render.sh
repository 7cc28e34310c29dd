#!/bin/sh
# Usage: render.sh IMAGE LABELS   Draws the manual's pictures again, beside this script.
# IMAGE is image 6001240 of the Image Data Resource as OME-Zarr, and LABELS its label image.
set -eu
image=$1 labels=$2 here=$(dirname "$0")

draw() {
    name=$1
    shift
    "${ZIGGURAT:-build/ziggurat}" render "$@" --supersample 2 --quality 86 -o "$here/$name.jpg"
}

blastocyst() {
    name=$1
    shift
    draw "blastocyst-$name" "$image" --voxel-size x=0.3604,y=0.3604,z=0.5002 --unit um \
        --size 420x420 --pixel-size 0.27 --level 0 "$@"
}

# The windows of lamin B1 and of DAPI, then other options.
stained() {
    name=$1 lamin=$2 dna=$3
    shift 3
    blastocyst "$name" --channel 0 --color '#ff50c8' --window "$lamin" \
        --channel 1 --color '#30d8ff' --window "$dna" "$@"
}

turned="--azimuth 35 --elevation 20"
smooth="--labels $labels --label-surface smooth --label-opacity 1"
stained slice 100:2600 60:1500 --scale-bar
stained mip 150:3000 100:1700 --mode mip $turned --scale-bar
stained attenuated-mip 150:2400 100:1400 --mode attenuated-mip --attenuation 0.06 $turned
blastocyst minip --channel 1 --color gray --window 40:1000 --mode minip --slab 4
blastocyst mean --channel 1 --color magma --window 35:480 --mode mean $turned
blastocyst iso --channel 1 --color '#f0d8b0' --threshold 300 --mode iso --level 1 $turned
stained composite 0:1000 100:620 --mode composite --shading $turned
blastocyst outlines --channel 1 --color gray --window 40:1500 \
    --labels "$labels" --label-opacity 0.2 --label-outline 1
blastocyst labels --visible off --mode iso $turned $smooth --label-outline 1

draw organoid "$here/organoid.json"
small="demo:organoid --size 420x270 --pixel-size 0.6"
draw organoid-slice $small --labels labels --label-opacity 0 --label-outline 1 --pixel-size 0.2 \
    --center x=50,y=60
draw organoid-labels $small --mode composite --channel membranes --labels labels \
    --label-surface smooth --label-opacity 1
for time in 0 200000 400000; do
    draw "organoid-$time" $small --mode composite --window 120:1800 --time $time --timestamp
done
