package dev.observer.internal.schema;

import dev.observer.internal.binding.TimeReader;

/** Knows the columns in which the application's ORM keeps times in another zone than its connections would. */
public interface MappedTimes {

    MappedTimes NONE = (table, naming, connection) -> connection;

    /** Reads the rows of one table. */
    TimeReader of(TableName table, Naming naming, TimeReader connection);
}
