package dev.observer.internal.sqlite.catalog;

import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sqlite.driver.RawConnection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** What a connection has besides its main database: attached ones, and TEMP objects of the application's own. */
public final class ConnectionCatalog {

    private static final int TEMP = 1;
    private static final int MOST_CACHED = 256;

    private final RawConnection sql;
    private final Names names;
    private final PublishedSchemas schemas;
    private final Map<String, Writes> explained = new HashMap<>();
    private Map<Integer, Attachment> byIndex = Map.of();
    private List<Attachment> attachments = List.of();
    private Set<UserTrigger> tempTriggers = Set.of();
    private boolean hasTempObjects;

    public ConnectionCatalog(RawConnection sql, Names names, PublishedSchemas schemas) {
        this.sql = sql;
        this.names = names;
        this.schemas = schemas;
    }

    /** The databases that a statement writes to. */
    public record Writes(List<Attachment> attachments, boolean temp) {}

    /** {@code main} comes first. */
    public List<Attachment> attachments() {
        return attachments;
    }

    public Attachment main() {
        return attachments.get(0);
    }

    /** Whether every name that the application uses is one of the main database. */
    public boolean hasOnlyMain() {
        return attachments.size() == 1 && !hasTempObjects;
    }

    public List<TableName> publishedTables() {
        return Attachment.publishedTables(attachments);
    }

    public Set<UserTrigger> tempTriggers() {
        return tempTriggers;
    }

    public void readDatabases() throws SQLException {
        Map<Integer, Attachment> found = new LinkedHashMap<>();
        for (RawConnection.Values database : sql.query("PRAGMA database_list")) {
            String schema = database.text(1);
            String path = database.text(2);
            if (database.number(0) != TEMP) {
                found.put(
                        (int) database.number(0),
                        attachments.stream()
                                .filter(known -> known.schema().equals(schema)
                                        && known.path().equals(path))
                                .findFirst()
                                .orElseGet(() -> new Attachment(schema, path, schemas.file(sql, schema, path))));
            }
        }
        // What is dropped stays on the books, since a rollback may bring it back unannounced.
        Set<UserTrigger> triggers = new HashSet<>(tempTriggers);
        for (RawConnection.Values object : sql.query("SELECT type, name, tbl_name, sql FROM sqlite_temp_master")) {
            if (!names.isOurs(object.text(1))) {
                hasTempObjects = true;
                if (object.text(0).equals("trigger")) {
                    triggers.add(UserTrigger.parse(object.text(1), object.text(2), object.text(3)));
                }
            }
        }
        tempTriggers = Set.copyOf(triggers);
        byIndex = found;
        attachments = List.copyOf(found.values());
        explained.clear();
    }

    /** Where there is any doubt, SQLite's own program for the statement tells. */
    public Writes writtenBy(SqlStatement statement) throws SQLException {
        if (statement.kind() == SqlStatement.Kind.DDL) {
            explained.clear();
            return explain(statement);
        }
        if (hasOnlyMain()) {
            return new Writes(attachments, false);
        }
        Writes writes = explained.get(statement.text());
        if (writes == null) {
            writes = explain(statement);
            if (explained.size() >= MOST_CACHED || statement.text().length() > 4096) {
                explained.clear();
            }
            explained.put(statement.text(), writes);
        }
        return writes;
    }

    private Writes explain(SqlStatement statement) throws SQLException {
        Set<Integer> written = new TreeSet<>();
        for (RawConnection.Values instruction : sql.query("EXPLAIN " + statement.text())) {
            if (instruction.text(1).equals("Transaction") && instruction.number(3) != 0) {
                written.add((int) instruction.number(2));
            }
        }
        return new Writes(
                written.stream().map(byIndex::get).filter(Objects::nonNull).toList(), written.contains(TEMP));
    }
}
