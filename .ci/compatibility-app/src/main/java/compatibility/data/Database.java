package compatibility.data;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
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
        String name = "compatibility_" + UUID.randomUUID().toString().replace("-", "");
        String url = serverUrl.replaceFirst("(//[^/]*/)[^?]*", "$1" + name);
        Assert.state(url.contains(name), "The PostgreSQL URL must be like jdbc:postgresql://host/database");
        client(serverUrl).execute("CREATE DATABASE " + name);
        return new Database(url, () -> client(serverUrl).execute("DROP DATABASE " + name + " WITH (FORCE)"));
    }

    private static JdbcTemplate client(String url) {
        return new JdbcTemplate(new DriverManagerDataSource(url));
    }

    boolean isPostgres() {
        return url.startsWith("jdbc:postgresql:");
    }

    void execute(String sql) {
        client(url).execute(sql);
    }

    List<String> texts(String sql, Object... arguments) {
        return client(url).queryForList(sql, String.class, arguments);
    }

    /** The tables with this text in any value, Observer's own included. */
    List<String> tablesHolding(String text) {
        List<String> tables = texts(
                isPostgres()
                        ? "SELECT relid::regclass::text FROM pg_stat_user_tables"
                        : "SELECT name FROM sqlite_master WHERE type = 'table'");
        return tables.stream().filter(table -> holds(table, text)).toList();
    }

    private boolean holds(String table, String text) {
        return client(url).queryForList("SELECT * FROM " + table).stream()
                .flatMap(row -> row.values().stream())
                .map(value -> value instanceof byte[] bytes ? new String(bytes, StandardCharsets.ISO_8859_1) : value)
                .anyMatch(value -> String.valueOf(value).contains(text));
    }

    @Override
    public void close() {
        drop.run();
    }
}
