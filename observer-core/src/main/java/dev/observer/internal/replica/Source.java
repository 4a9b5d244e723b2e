package dev.observer.internal.replica;

import dev.observer.internal.dialect.ReplicaDialect;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.schema.RowFactory;
import dev.observer.internal.store.Storage;
import java.sql.Connection;
import java.sql.SQLException;

/** The database that a replica pushes from. */
record Source(
        Storage storage, String defaultSchema, RowFactory rows, SqlFunction<Connection, ReplicaDialect> dialects) {
    public interface Reading<T> {
        T run(Connection connection, ReplicaDialect dialect) throws SQLException;
    }

    <T> T read(Reading<T> work) throws SQLException {
        return storage.state().read(connection -> work.run(connection, dialects.apply(connection)));
    }

    String location() throws SQLException {
        return read((connection, dialect) -> dialect.location(connection));
    }
}
