package dev.freshet.store.log;

import dev.freshet.model.catalog.Catalog;
import dev.freshet.model.directory.Directory;

/** Is notified of new log versions, on the thread that wrote or read them. It must not block or throw. */
public interface LogListener {
    /** This process has written or read a newer version. Versions may be skipped or out of order. */
    default void onAdvanced(Directory directory) {}

    /** This process has committed the version. */
    default void onCommitted(Directory directory) {}

    /** This process has written or read a newer catalog. */
    default void onCatalogAdvanced(Catalog catalog) {}

    /** This process has committed the catalog. */
    default void onCatalogCommitted(Catalog catalog) {}
}
