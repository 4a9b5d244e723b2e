package dev.observer.benchmark;

import dev.observer.support.MysqlDatabase;
import dev.observer.support.MysqlServer;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.springframework.util.Assert;

/** A server of the benchmark's own. Each side gets a new database, and runs only in its turn, since it may read the whole server's log. */
interface Server extends AutoCloseable {

    String TRIGGERS = "observer.postgres.capture=triggers";
    String LOGICAL = "observer.postgres.capture=logical";

    /** One with the tables {@code orders} and {@code other}. */
    TestDatabase newDatabase();

    ProcessHandle process() throws IOException;

    /** Makes the server keep changes for Debezium, and gives its connector's settings. */
    Map<String, String> forDebezium(TestDatabase database);

    /** The statements run first. */
    default Callable<double[]> side(Job job, String... statements) {
        return () -> {
            try (TestDatabase database = newDatabase()) {
                database.execute(statements);
                return job.run(database.url());
            }
        };
    }

    default Callable<double[]> debezium(Map<String, String> tuning, Job.Trial trial, String... statements) {
        return () -> {
            try (TestDatabase database = newDatabase()) {
                database.execute(statements);
                try (App writer = App.bare(database.url());
                        Debezium peer = new Debezium(forDebezium(database), tuning)) {
                    peer.awaitStream(writer);
                    return trial.run(writer, peer.counter());
                }
            }
        };
    }

    record Postgres(PostgresServer server) implements Server {

        Postgres(boolean fsync) {
            this(PostgresServer.own(Map.of(
                    "wal_level",
                    "logical",
                    "max_slot_wal_keep_size",
                    "8GB",
                    "max_wal_size",
                    "8GB",
                    "checkpoint_timeout",
                    "1h",
                    "fsync",
                    "" + fsync)));
            Assert.state(
                    server.admin("postgres").queryForObject("SELECT current_setting('fsync')::boolean", Boolean.class)
                            == fsync,
                    "the server has overridden fsync");
        }

        @Override
        public PostgresDatabase newDatabase() {
            PostgresDatabase made = new PostgresDatabase(server);
            made.allowReplication(made.name());
            made.execute(App.table("orders", false), App.table("other", false));
            return made;
        }

        @Override
        public ProcessHandle process() throws IOException {
            return processIn(server.data().resolve("postmaster.pid"));
        }

        @Override
        public Map<String, String> forDebezium(TestDatabase database) {
            PostgresDatabase own = (PostgresDatabase) database;
            own.admin().execute("ALTER TABLE orders REPLICA IDENTITY FULL; CREATE PUBLICATION peer FOR TABLE orders");
            own.admin().queryForList("SELECT pg_create_logical_replication_slot(?, 'pgoutput')", own.name());
            return Map.of(
                    "connector.class", "io.debezium.connector.postgresql.PostgresConnector",
                    "name", own.name(),
                    "database.port", "" + server.port(),
                    "database.user", "postgres",
                    "database.dbname", own.name(),
                    "plugin.name", "pgoutput",
                    "slot.name", own.name(),
                    "slot.drop.on.stop", "true",
                    "publication.name", "peer",
                    "table.include.list", "public.orders");
        }

        @Override
        public void close() {
            server.close();
        }
    }

    /** The MySQL whose program is in {@code OBSERVER_TEST_MYSQLD}. */
    record Mysql(MysqlServer server) implements Server {

        Mysql() {
            this(MysqlServer.own());
            Assert.state(!server.isMariadb(), "Set OBSERVER_TEST_MYSQLD to the path of MySQL's mysqld.");
        }

        @Override
        public TestDatabase newDatabase() {
            MysqlDatabase made = new MysqlDatabase(server).with("rewriteBatchedStatements=true");
            made.execute(App.table("orders", false), App.table("other", false));
            return made;
        }

        @Override
        public ProcessHandle process() throws IOException {
            return processIn(Path.of(server.admin("").queryForObject("SELECT @@pid_file", String.class)));
        }

        @Override
        public Map<String, String> forDebezium(TestDatabase database) {
            String name = ((MysqlDatabase) database).name();
            return Map.of(
                    "connector.class", "io.debezium.connector.mysql.MySqlConnector",
                    "name", name,
                    "database.port", "" + server.port(),
                    "database.user", "root",
                    "database.server.id", "77",
                    "database.include.list", name,
                    "include.schema.changes", "false",
                    "schema.history.internal", "io.debezium.relational.history.MemorySchemaHistory");
        }

        @Override
        public void close() throws InterruptedException {
            server.close();
        }
    }

    private static ProcessHandle processIn(Path pidFile) throws IOException {
        return ProcessHandle.of(Long.parseLong(Files.readAllLines(pidFile).get(0)))
                .orElseThrow();
    }
}
