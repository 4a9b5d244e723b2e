package dev.observer.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.FileSystemUtils;

/** A PostgreSQL server, reached as a superuser. */
public final class PostgresServer implements AutoCloseable {

    /** Whether every application that a test starts on PostgreSQL captures by logical decoding. */
    public static final boolean LOGICAL = "logical".equals(System.getenv("OBSERVER_TEST_CAPTURE"));

    /** What a server needs for that. */
    public static final Map<String, String> LOGICAL_SETTINGS = Map.of(
            "wal_level",
            "logical",
            "max_wal_senders",
            "20",
            "max_replication_slots",
            "20",
            "max_slot_wal_keep_size",
            "4GB");

    private static PostgresServer shared;
    private static PostgresServer sharedLogical;

    private final String url;
    private final Path data;
    private EmbeddedPostgres embedded;
    private Map<String, String> settings;

    private PostgresServer(String url, Path data) {
        this.url = url;
        this.data = data;
    }

    /** The one in {@code OBSERVER_TEST_POSTGRES_URL}, or else an embedded one that lasts as long as the JVM. */
    public static synchronized PostgresServer shared() {
        if (LOGICAL) {
            return sharedLogical();
        }
        if (shared == null) {
            shared = lasting(System.getenv("OBSERVER_TEST_POSTGRES_URL"), Map.of());
        }
        return shared;
    }

    /**
     * The same for logical capture, in {@code OBSERVER_TEST_POSTGRES_LOGICAL_URL}. No other JVM may use it meanwhile, since
     * making a slot waits for the open transactions of all databases. So Maven's other forks embed their own.
     */
    public static synchronized PostgresServer sharedLogical() {
        if (sharedLogical == null) {
            boolean firstFork =
                    System.getProperty("observer.test.fork", "fork-1").equals("fork-1");
            sharedLogical =
                    lasting(firstFork ? System.getenv("OBSERVER_TEST_POSTGRES_LOGICAL_URL") : null, LOGICAL_SETTINGS);
        }
        return sharedLogical;
    }

    private static PostgresServer lasting(String url, Map<String, String> settings) {
        PostgresServer server = url != null ? new PostgresServer(url, null) : own(settings);
        Runtime.getRuntime().addShutdownHook(new Thread(server::close));
        return server;
    }

    /** The one whose URL is in an environment variable. */
    public static PostgresServer namedBy(String variable) {
        String url = System.getenv(variable);
        assertThat(url).as(variable).isNotNull();
        return new PostgresServer(url, null);
    }

    /** An embedded one, which a test may stop and crash. */
    public static PostgresServer own() {
        return own(Map.of());
    }

    public static PostgresServer own(Map<String, String> settings) {
        try {
            PostgresServer server = new PostgresServer(
                    "jdbc:postgresql://127.0.0.1:" + Relay.freePort() + "/postgres?user=postgres",
                    Files.createTempDirectory("observer-test"));
            server.settings = settings;
            server.start();
            return server;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public void start() throws IOException {
        EmbeddedPostgres.Builder builder = EmbeddedPostgres.builder();
        if (LOGICAL) {
            LOGICAL_SETTINGS.forEach(builder::setServerConfig);
        }
        settings.forEach(builder::setServerConfig);
        embedded = builder.setDataDirectory(data.resolve("data"))
                .setCleanDataDirectory(false)
                .setRegisterShutdownHook(false)
                .setPort(port())
                .setServerConfig("listen_addresses", "127.0.0.1")
                .setServerConfig("max_prepared_transactions", "4")
                .setServerConfig("synchronous_commit", "on")
                .setServerConfig("timezone", "Asia/Kathmandu")
                .setLocaleConfig("locale", "C")
                .setPGStartupWait(Duration.ofSeconds(60))
                .start();
    }

    public void stop() throws IOException {
        embedded.close();
    }

    /** Kills a backend of an embedded server outright, which makes the server recover as after a crash. */
    public void crash(TestDatabase database) throws SQLException {
        assertThat(embedded).as("a server of the test's own").isNotNull();
        try (Connection victim = database.connect();
                Connection bystander = database.connect()) {
            ProcessHandle.of(Long.parseLong(
                            Sql.column(victim, "SELECT pg_backend_pid()").get(0)))
                    .orElseThrow()
                    .destroyForcibly();
            await().until(() -> !bystander.isValid(1));
        }
    }

    /** An embedded server's data directory. */
    public Path data() {
        return data.resolve("data");
    }

    public String host() {
        return org.postgresql.Driver.parseURL(url, null).getProperty("PGHOST");
    }

    public int port() {
        return Integer.parseInt(org.postgresql.Driver.parseURL(url, null).getProperty("PGPORT"));
    }

    public JdbcTemplate admin(String database) {
        return new JdbcTemplate(new DriverManagerDataSource(url.replaceFirst("(//[^/]*/)[^?]*", "$1" + database)));
    }

    @Override
    public void close() {
        if (embedded != null) {
            try {
                stop();
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
            FileSystemUtils.deleteRecursively(data.toFile());
        }
    }
}
