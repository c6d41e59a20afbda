package dev.freshet.propagator.update;

import dev.freshet.tables.TableReader;
import dev.freshet.tables.TableWriter;
import dev.freshet.tables.incremental.KeyIndexCache;
import java.time.InstantSource;

/** What the jobs of one propagator share. Thread-safe. */
public record UpdateResources(
        TableReader reader,
        TableWriter writer,
        IncrementalPlanCache plans,
        KeyIndexCache indexes,
        StateChecksumVerifier checksums,
        InstantSource clock) {}
