# A tree's git operations. They run in the sandbox, at the tree's root.
# Only `reset`, `advance` and `exclude` may write to .git, and those start no repository code.

# Work on a copy of the index, set to commit $1. The copy remembers which files need no reading.
use_scratch_index() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    if [[ -f $GIT_DIR/index ]]; then cp -p "$GIT_DIR/index" "$scratch/index"; fi
    export GIT_INDEX_FILE=$scratch/index
    git read-tree --reset "$1"
}

# Stdin lists the commits at which a shallow mirror's history ends.
prepare_git_dir() {
    rm -f "$GIT_DIR"/*.lock
    if [[ ! -f $GIT_DIR/objects/info/alternates ]]; then
        env -u GIT_DIR -u GIT_WORK_TREE git init --quiet --template= --initial-branch=main .
        mkdir -p "$GIT_DIR/info"
    fi
    echo "$GIT_ALTERNATE_OBJECT_DIRECTORIES" >"$GIT_DIR/objects/info/alternates"
    cat >"$GIT_DIR/shallow"
    if [[ ! -s $GIT_DIR/shallow ]]; then rm "$GIT_DIR/shallow"; fi
}

# reset COMMIT EXCLUDES
reset() {
    prepare_git_dir
    printf '%s' "$2" >"$GIT_DIR/info/exclude"
    # What `git clean` cannot enter or does not see: closed folders, nested .git, pipes, submodules.
    find . -path ./.git -prune \
        -o \( -name .git -o -type p -o -type s \) -prune -exec rm -rf {} + \
        -o -type d ! -perm -700 -exec chmod u+rwx {} \;
    git clean -qffdx
    # Attributes decide how files are written, so files that did not change may be stale too.
    if ! git diff-index --quiet "$1" -- ':(glob)**/.gitattributes'; then
        git read-tree --empty
        git clean -qffdx
    fi
    git read-tree --reset -u "$1"
    git ls-files -z --stage | { grep -z '^160000' || true; } | while IFS= read -r -d '' entry; do
        find "./${entry#*$'\t'}" -mindepth 1 -delete
    done
    git update-ref --no-deref HEAD "$1"
}

# advance COMMIT
advance() {
    prepare_git_dir
    git read-tree --reset "$1"
    git update-ref --no-deref HEAD "$1"
}

# restore HEAD COMMIT
restore() {
    use_scratch_index "$1"
    git read-tree --reset -u "$2"
    # Removing a stray .gitignore uncovers more strays.
    for _ in 1 2 3 4 5; do
        removed=$(git clean -ffd)
        if [[ -z $removed ]]; then break; fi
    done
}

# snapshot HEAD MAX_BYTES: prints a tree's id on one line, then a pack of what the mirror lacks.
snapshot() {
    use_scratch_index "$1"
    mkdir "$scratch/objects"
    export GIT_OBJECT_DIRECTORY=$scratch/objects
    git ls-files -z --others --modified --exclude-standard >"$scratch/changed"
    while IFS= read -r -d '' path; do
        if [[ $path == */ ]]; then
            # A nested repository may have no commit to link to. Any id shows that it is there.
            git update-index --add --replace --cacheinfo 160000 "$1" "${path%/}"
            git update-index --assume-unchanged -- "${path%/}"
        elif [[ -f $path && ! -L $path ]]; then
            printf './%s\0' "$path"
        fi
    done <"$scratch/changed" | xargs -0 wc -c | refuse_more_than "$2"
    git add --all
    tree=$(git write-tree)
    echo "$tree"
    printf '%s\n' "$tree" --not "$1^{tree}" | git pack-objects -q --revs --local --stdout
}

refuse_more_than() {
    awk -v limit="$1" '
        $2 ~ /^\.\// { total += $1; if ($1 > most) { most = $1; name = substr($0, index($0, "./") + 2) } }
        END {
            if (total <= limit) exit
            printf "the changed files hold %d MB and the limit is %d MB. The largest is %s: delete or ignore it.",
                total / 1e6, limit / 1e6, name
            exit 1
        }' >&2
}

# strays COMMIT [FLAG]: what is neither in COMMIT nor ignored.
strays() {
    use_scratch_index "$1"
    git ls-files -z --others --directory --exclude-standard "${@:2}"
}

# drop_large_files HOME TIME: untracked files over 1 MB that were written since then.
drop_large_files() {
    { git ls-files -z --others | sed -z 's|^|./|'; printf '%s\0' "$1"; } |
        xargs -0 sh -c 'find "$@" -type f -size +1024k -newerct "@$0" -delete -print' "$2" || true
}

exclude() {
    cat >>"$GIT_DIR/info/exclude"
}

# pack HOME CACHE: all that git does not track, and the home folder.
pack() {
    git ls-files -z --others --directory | tar -cf "$2/files.tar" --null -T -
    tar -cf "$2/home.tar" -C "$1" .
}

# unpack HOME CACHE CACHED_COMMIT COMMIT
unpack() {
    tar -xf "$2/files.tar"
    tar -xf "$2/home.tar" -C "$1"
    # Build tools go by file times, and must not take the cache's output for this commit's.
    git diff-tree -r -z --name-only --diff-filter=d "$3" "$4" | xargs -0 -r touch -ch --
}
