package compatibility.data;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.InflaterInputStream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.Assert;

/** A new database, as a client without Observer sees it. Closing drops one that is on a server. */
record Database(String url, Runnable drop) implements AutoCloseable {

    static Database sqlite(Path file) {
        return new Database(
                "jdbc:sqlite:" + file
                        + "?journal_mode=WAL&synchronous=NORMAL&busy_timeout=30000&transaction_mode=IMMEDIATE",
                () -> {});
    }

    static Database postgres(String serverUrl) {
        return onServer(serverUrl, "DROP DATABASE %s WITH (FORCE)");
    }

    static Database mysql(String serverUrl) {
        return onServer(serverUrl, "DROP DATABASE %s", "DROP DATABASE IF EXISTS %s_observer");
    }

    private static Database onServer(String serverUrl, String... drops) {
        String name = "compatibility_" + UUID.randomUUID().toString().replace("-", "");
        String url = serverUrl.replaceFirst("(//[^/]*/)[^?]*", "$1" + name);
        Assert.state(url.contains(name), "A server's URL must be like jdbc:driver://host/database");
        client(serverUrl).execute("CREATE DATABASE " + name);
        return new Database(
                url, () -> List.of(drops).forEach(drop -> client(serverUrl).execute(drop.formatted(name))));
    }

    private static JdbcTemplate client(String url) {
        return new JdbcTemplate(new DriverManagerDataSource(url));
    }

    boolean isPostgres() {
        return url.startsWith("jdbc:postgresql:");
    }

    boolean isSqlite() {
        return url.startsWith("jdbc:sqlite:");
    }

    boolean isMysql() {
        return !isPostgres() && !isSqlite();
    }

    void execute(String sql) {
        client(url).execute(sql);
    }

    List<String> texts(String sql, Object... arguments) {
        return client(url).queryForList(sql, String.class, arguments);
    }

    /** The format of Observer's tables. */
    int format() {
        String meta = tables().stream()
                .filter(table -> table.matches(".*observer[._]`?meta`?"))
                .findFirst()
                .orElseThrow();
        return Integer.parseInt(texts("SELECT format FROM " + meta).get(0));
    }

    /** The tables with this text in any value, Observer's own included. */
    List<String> tablesHolding(String text) {
        return tables().stream()
                .filter(table -> rows(table).anyMatch(row -> row.contains(text)))
                .map(table -> table.replaceAll(".*\\.|`", ""))
                .toList();
    }

    /** Every row of every table, and the triggers and functions that Observer may have made. */
    List<String> contents() {
        Stream<String> code = isMysql()
                ? Stream.empty()
                : rows(isSqlite() ? "sqlite_master" : "pg_proc WHERE pronamespace = to_regnamespace('observer')");
        return Stream.concat(tables().stream().flatMap(table -> rows(table).map(row -> table + " " + row)), code)
                .sorted()
                .toList();
    }

    private List<String> tables() {
        if (isMysql()) {
            return texts("""
                    SELECT concat(table_schema, '.`', table_name, '`') FROM information_schema.tables
                    WHERE table_schema IN (database(), concat(database(), '_observer'))""");
        }
        return texts(
                isPostgres()
                        ? "SELECT relid::regclass::text FROM pg_stat_user_tables"
                        : "SELECT name FROM sqlite_master WHERE type = 'table'");
    }

    private Stream<String> rows(String table) {
        return client(url).queryForList("SELECT * FROM " + table).stream()
                .map(row -> row.values().stream().map(Database::text).toList().toString());
    }

    private static String text(Object value) {
        return value instanceof byte[] bytes
                ? new String(inflated(bytes), StandardCharsets.ISO_8859_1)
                : String.valueOf(value);
    }

    /** On MySQL a long block of the log is deflated, after its first byte. Other bytes are returned as they are. */
    private static byte[] inflated(byte[] bytes) {
        try (InputStream block = new InflaterInputStream(new ByteArrayInputStream(bytes, 1, bytes.length))) {
            return block.readAllBytes();
        } catch (IOException notDeflated) {
            return bytes;
        }
    }

    @Override
    public void close() {
        drop.run();
    }
}
