package dev.observer.internal.replica;

import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.replica.connection.Target;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** The rows of one table whose keys a snapshot lacks. Their keys stay in the target, in a stage. */
final class Surplus {
    private final Target target;
    private final TableWriter writer;
    private final String keys;
    private final long size;

    /** Fills the empty stage with the keys that the other does not have. */
    Surplus(Target target, TableWriter writer, Stage empty, Stage snapshotKeys) throws SQLException {
        this.target = target;
        this.writer = writer;
        this.keys = "SELECT * FROM " + empty.name();
        this.size = target.write(
                "INSERT INTO " + empty.name() + " SELECT " + writer.keyList() + writer.from() + " EXCEPT SELECT * FROM "
                        + snapshotKeys.name(),
                writer.mapping().scopeValue());
    }

    TableWriter writer() {
        return writer;
    }

    long size() {
        return size;
    }

    /** Deletes those that no row of these children refers to, if the target lets it. */
    void removeUnreferenced(Map<TargetTable.Reference, TableWriter> children) throws SQLException {
        StringBuilder unreferenced = new StringBuilder(keys);
        children.forEach((reference, child) -> unreferenced.append(" EXCEPT SELECT " + writer.keyList() + " FROM "
                + writer.mapping().table().ownRows() + " WHERE " + writer.isReferredTo(reference, child)));
        target.attempt(() -> target.write(
                "DELETE" + writer.from(unreferenced.toString()),
                writer.mapping().scopeValue()));
    }

    /** Up to so many of those that are left, as deletes. */
    List<NetChange> left(int most) throws SQLException {
        return writer.keys(writer.from(keys), most).stream()
                .map(key -> NetChange.gone(key, true, null))
                .toList();
    }

    /** The way out of a cycle of foreign keys. */
    void dropParents() throws SQLException {
        writer.dropParents(keys);
    }

    /** False if the target refused. */
    boolean removeAll() throws SQLException {
        return target.attempt(() ->
                target.write("DELETE" + writer.from(keys), writer.mapping().scopeValue()));
    }
}
