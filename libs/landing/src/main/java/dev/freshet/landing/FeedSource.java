package dev.freshet.landing;

import java.nio.file.Path;

/**
 * The landing area and the registered programs from which a process reads the files of feeds.
 *
 * @param scratch the directory for copies of files and the output of programs
 */
public record FeedSource(LandingArea landing, ProgramRegistry programs, Path scratch) {}
