package dev.observer.internal.hibernate;

import dev.observer.internal.binding.TimeReader;
import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;

/** Reads the times of one table as Hibernate does, and where that has no zone of its own as a connection does. */
record TableTimes(TimeReader connection, Supplier<List<ZonedColumn>> columns) implements TimeReader {

    private record Known(List<ZonedColumn> get) implements Supplier<List<ZonedColumn>>, Serializable {}

    @Override
    public Object apply(Object stored, Class<?> wanted) {
        return connection.apply(stored, wanted);
    }

    @Override
    public Object read(String column, Object stored, Class<?> wanted) {
        for (ZonedColumn zoned : columns.get()) {
            if (zoned.name().equalsIgnoreCase(column)) {
                return zoned.read(stored, wanted, connection);
            }
        }
        return apply(stored, wanted);
    }

    private Object writeReplace() {
        return new TableTimes(connection, new Known(columns.get()));
    }
}
