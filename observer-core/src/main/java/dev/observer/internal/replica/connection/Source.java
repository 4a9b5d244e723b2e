package dev.observer.internal.replica.connection;

import dev.observer.internal.dialect.ReplicaSourceDialect;
import dev.observer.internal.durable.SnapshotFile;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.schema.BoundedArray;
import dev.observer.internal.schema.RowFactory;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.state.Storage;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The database that a replica pushes from. */
public record Source(
        Storage storage,
        String defaultSchema,
        RowFactory rows,
        SqlFunction<Connection, ReplicaSourceDialect> dialects) {
    public interface Reading<T> {
        T run(Connection connection, ReplicaSourceDialect dialect) throws SQLException;
    }

    public <T> T read(Reading<T> work) throws SQLException {
        return storage.state().read(connection -> work.run(connection, dialects.apply(connection)));
    }

    /** Reads some of the selection's tables, in the given order. */
    public SnapshotFile snapshot(List<TableName> tables, Selection selection, int maxRows) throws SQLException {
        return new SnapshotFile(
                storage.snapshots(),
                tables,
                SnapshotFile.only(tables, selection),
                maxRows,
                SnapshotFile.Bound.NONE,
                Source::keepBounds);
    }

    // The file would keep only an array's elements.
    private static void keepBounds(@Nullable Object[] row) {
        Arrays.setAll(row, i -> row[i] instanceof BoundedArray array ? BoundedArray.orText(array) : row[i]);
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
