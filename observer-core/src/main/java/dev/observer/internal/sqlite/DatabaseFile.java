package dev.observer.internal.sqlite;

import org.jspecify.annotations.Nullable;

/** One database as all connections to it share it, with the schema that listeners were last told of. */
final class DatabaseFile {

    private volatile @Nullable Catalog published;

    @Nullable
    Catalog published() {
        return published;
    }

    void publish(Catalog catalog) {
        published = catalog;
    }
}
