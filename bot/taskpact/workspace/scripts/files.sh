# Reading and writing one file. These run in the sandbox, at the tree's root.

refuse() {
    printf '%s' "$1" >&2
    exit 1
}

# read_file PATH MAX_BYTES
read_file() {
    if [[ ! -e $1 ]]; then refuse "it does not exist."; fi
    if [[ -d $1 ]]; then refuse "it is a directory."; fi
    if [[ $(realpath "./$1") != "$(pwd -P)"/* ]]; then refuse "it links to outside the repository."; fi
    if [[ ! -f $1 ]]; then refuse "it is not a regular file."; fi
    if (($(wc -c <"./$1") > $2)); then refuse "it is larger than $(($2 / 1000000)) MB."; fi
    cat "./$1"
}

# write_file PATH
write_file() {
    part=$1
    while true; do
        if [[ -L $part ]]; then refuse "$part is a symbolic link. Use the path that it points to."; fi
        if [[ $part != */* ]]; then break; fi
        part=${part%/*}
        if [[ -f $part && ! -L $part ]]; then refuse "$part is a file, not a directory."; fi
    done
    if [[ -d $1 ]]; then refuse "it is a directory."; fi
    if [[ -e $1 && ! -f $1 ]]; then refuse "it is not a regular file."; fi
    path=./$1
    mkdir -p "${path%/*}"
    cat >"$path"
}
