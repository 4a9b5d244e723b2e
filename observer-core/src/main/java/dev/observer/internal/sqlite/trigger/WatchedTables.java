package dev.observer.internal.sqlite.trigger;

import dev.observer.internal.entry.Fields;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.driver.RawConnection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stored table of marks. It has a row for each table with {@link StoredTriggers}, which those set when it is written. */
final class WatchedTables {

    private final Names names;
    private final String marks;

    /**
     * One row.
     *
     * @param fingerprint of what the triggers were built from
     * @param layout null unless the table is captured
     */
    record Watched(
            int id,
            String table,
            boolean written,
            String fingerprint,
            @Nullable Layout layout) {}

    WatchedTables(Names names) {
        this.names = names;
        this.marks = "main." + SqlText.quote(names.written());
    }

    void create(RawConnection sql) throws SQLException {
        sql.run("CREATE TABLE " + marks + " (" + Names.MARK
                + "id INTEGER PRIMARY KEY, name TEXT NOT NULL, written INTEGER NOT NULL,"
                + " suspect INTEGER NOT NULL, fingerprint TEXT NOT NULL, layout BLOB)");
        sql.run("CREATE INDEX " + SqlText.quote("main", names.written() + "_due") + " ON "
                + SqlText.quote(names.written()) + " (" + Names.MARK + "id) WHERE written");
    }

    List<Watched> all(RawConnection sql) throws SQLException {
        List<Watched> all = new ArrayList<>();
        for (RawConnection.Values row :
                sql.query("SELECT id, name, written, fingerprint, layout FROM " + marks + " ORDER BY id")) {
            Fields stored = row.all().get(4) instanceof byte[] bytes ? Fields.decode(bytes) : null;
            Layout layout = stored == null
                    ? null
                    : Layout.of(name(row.text(1)), stored.list(0, String.class), stored.list(1, String.class), false);
            all.add(new Watched((int) row.number(0), row.text(1), row.number(2) != 0, row.text(3), layout));
        }
        return all;
    }

    void add(RawConnection sql, Watched watched) throws SQLException {
        Layout layout = watched.layout();
        sql.write(
                "INSERT INTO " + marks + " VALUES (?, ?, 0, 0, ?, ?)",
                watched.id(),
                watched.table(),
                watched.fingerprint(),
                layout == null ? null : Fields.encode(List.of(layout.columns(), layout.keyColumns())));
    }

    /** False if it had no row. */
    boolean remove(RawConnection sql, Watched watched) throws SQLException {
        return sql.write("DELETE FROM " + marks + " WHERE id = ?", watched.id()) > 0;
    }

    void removeAll(RawConnection sql) throws SQLException {
        sql.write("DELETE FROM " + marks);
    }

    boolean anyWritten(RawConnection sql) throws SQLException {
        return sql.number("SELECT EXISTS (SELECT 1 FROM " + marks + " WHERE written)") != 0;
    }

    void clearMarks(RawConnection sql) throws SQLException {
        // Our own connections ignore an UPDATE of this table.
        sql.write("REPLACE INTO " + marks + " SELECT id, name, 0, 0, fingerprint, layout FROM " + marks
                + " WHERE written");
    }

    static TableName name(String table) {
        return new TableName("main", table);
    }
}
