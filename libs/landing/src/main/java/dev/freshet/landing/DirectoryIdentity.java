package dev.freshet.landing;

import java.util.Optional;

/**
 * Identifies the location of a pattern's files. An unmounted volume leaves an empty directory behind, which only its
 * identity distinguishes from a directory that was emptied.
 *
 * @param volume identifies the landing root and the file system under the pattern
 * @param directory identifies the directory that holds all matches; empty if it does not exist
 */
public record DirectoryIdentity(String volume, Optional<String> directory) {}
