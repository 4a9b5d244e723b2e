package dev.observer.internal.replica.source;

import dev.observer.internal.dialect.ReplicaDialect;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.schema.RowFactory;
import dev.observer.internal.store.Storage;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** The database that a replica pushes from. */
public record Source(
        Storage storage, String defaultSchema, RowFactory rows, SqlFunction<Connection, ReplicaDialect> dialects) {
    public interface Reading<T> {
        T run(Connection connection, ReplicaDialect dialect) throws SQLException;
    }

    public <T> T read(Reading<T> work) throws SQLException {
        return storage.state().read(connection -> work.run(connection, dialects.apply(connection)));
    }

    public String location() throws SQLException {
        return read((connection, dialect) -> dialect.location(connection));
    }

    /** The text of bytes that are the source's binary form of JSON; any others as they are. */
    public Object json(byte[] bytes) throws SQLException {
        Optional<String> text = read((connection, dialect) -> dialect.json(connection, bytes));
        return text.isPresent() ? text.get() : bytes;
    }
}
