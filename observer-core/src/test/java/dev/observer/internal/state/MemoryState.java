package dev.observer.internal.state;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.sql.Splitter;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.driver.SqliteSyntax;
import dev.observer.internal.sqlite.durable.SqliteMigration;
import dev.observer.internal.sqlite.durable.SqliteSchema;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.sqlite.SQLiteConnection;

/** Observer's tables in an in-memory SQLite database, made by the real scripts. Every write happens at once. */
final class MemoryState implements StateAccess, AutoCloseable {

    private static final long EPOCH = 7;

    private final SqliteSchema schema = new SqliteSchema(new Names("observer"));
    private final SQLiteConnection connection;

    private MemoryState() throws SQLException {
        connection = (SQLiteConnection) DriverManager.getConnection("jdbc:sqlite::memory:");
    }

    static MemoryState migrated() throws SQLException {
        MemoryState state = new MemoryState();
        state.migrate();
        return state;
    }

    static MemoryState inFormatOne() throws SQLException {
        MemoryState state = new MemoryState();
        String script = Migrator.script(SqliteSchema.class, "format-1")
                .replace("@prefix@", "observer")
                .replace("@mark@", Names.MARK);
        for (SqlStatement statement : new Splitter(SqliteSyntax.SYNTAX).split(script)) {
            Fragment.of(statement.text()).update(state.connection);
        }
        return state;
    }

    static ConsumerSpec listener(String name, boolean snapshot, String... tables) {
        return new ConsumerSpec(
                ConsumerSpec.Kind.LISTENER,
                name,
                List.of(new TableFilter(TablePattern.parseAll("test", List.of(tables)), List.of())),
                snapshot);
    }

    static LogPosition after(long transaction) {
        return LogPosition.after(EPOCH, transaction);
    }

    static Chunk chunk(long transaction) {
        return Chunk.ofGap(new LogPosition(EPOCH, transaction, 0), List.of(new TableName("main", "t")), "test");
    }

    void migrate() throws SQLException {
        Migrator.migrate(new SqliteMigration(schema, new RawConnection(connection)));
    }

    void execute(String text, Object... arguments) throws SQLException {
        new StateSql(schema).of(text, arguments).update(connection);
    }

    long count(String table) throws SQLException {
        return Fragment.of("SELECT count(*) FROM ", table(table))
                .query(connection, row -> row.getLong(1))
                .get(0);
    }

    @Override
    public String table(String name) {
        return schema.table(name);
    }

    @Override
    public String table(MessageTable table) {
        return schema.table(table);
    }

    @Override
    public InboxStore inbox() {
        return (callers, insert) -> sql().orIgnore(insert, "key").update(callers) > 0;
    }

    @Override
    public <T> T read(SqlFunction<Connection, T> work) throws SQLException {
        return work.apply(connection);
    }

    @Override
    public <T> T write(SqlFunction<Connection, T> work) throws SQLException {
        return work.apply(connection);
    }

    @Override
    public void writeLater(String key, SqlFunction<Connection, ?> work) throws SQLException {
        write(work);
    }

    @Override
    public void register(ConsumerSpec consumer, Registrar work) throws SQLException {
        work.store(connection, after(0));
    }

    @Override
    public void unregister(String consumer, SqlFunction<Connection, Boolean> work) throws SQLException {
        write(work);
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
