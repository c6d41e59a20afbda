package dev.freshet.ingest.feed;

import dev.freshet.engine.SqlEngine;
import dev.freshet.store.Warehouse;
import dev.freshet.store.files.FileRecordStore;
import dev.freshet.tables.TableReader;
import dev.freshet.tables.TableWriter;
import java.time.InstantSource;

/**
 * The services that loading a raw table needs.
 *
 * @param engine has access to the landing directory, so it never runs users' queries
 */
public record IngestContext(
        Warehouse warehouse,
        SqlEngine engine,
        TableReader reader,
        TableWriter writer,
        FileRecordStore fileRecords,
        InstantSource clock) {}
