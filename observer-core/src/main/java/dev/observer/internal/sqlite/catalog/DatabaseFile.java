package dev.observer.internal.sqlite.catalog;

import org.jspecify.annotations.Nullable;

/** One database as all connections to it share it, with the schema that listeners were last told of. */
public final class DatabaseFile {

    private volatile @Nullable SqliteCatalog published;

    @Nullable
    public SqliteCatalog published() {
        return published;
    }

    void publish(SqliteCatalog catalog) {
        published = catalog;
    }
}
