package dev.observer.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.MysqlDatabase;
import dev.observer.support.MysqlServer;
import dev.observer.support.Relay;
import dev.observer.support.Sql;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.SQLSyntaxErrorException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.JdbcTemplate;

/** A MariaDB or MySQL server of the run's own. This JVM reaches it by way of a network that can stall. */
final class MysqlSite implements Site {
    private static final String CASCADE = "may have cascaded";

    private final MysqlServer server = MysqlServer.own();
    private final MysqlDatabase database = new MysqlDatabase(server);
    private final Relay network;

    /** Each ends the read views of every instance that may lead next, or changes {@code w} so that they do not show it. */
    private final List<Fault> spoilingViews = List.of(
            new Fault("crash the server", service -> restartAfter(server::crash)),
            new Fault("restart the server", service -> restartAfter(server::stop)),
            new Fault("kill connections", this::killConnections),
            new Fault("stall the network", this::stall),
            new Fault("OPTIMIZE TABLE", this::optimize),
            new Fault("add a column", MysqlSite::addColumn),
            new Fault("write in statement format", this::writeAsStatement),
            new Fault("purge the binary log while all instances are down", this::purge));

    MysqlSite() throws IOException {
        network = new Relay(server.host(), server.port()).withoutRecord();
    }

    @Override
    public String name() {
        return "mysql";
    }

    @Override
    public TestDatabase database() {
        return database;
    }

    @Override
    public String url() {
        return database.urlVia(network.port());
    }

    /** DDL beside a cascade may give a gap, so only a fault migrates. */
    @Override
    public List<String> settings() {
        return List.of("fault.migrates=false");
    }

    /** Each row of {@code w} has a parent and a grandparent, which nobody observes. */
    @Override
    public void addKeys() {
        database.execute(
                "CREATE TABLE grandparent (id INTEGER PRIMARY KEY)",
                "CREATE TABLE parent (id INTEGER PRIMARY KEY, up INTEGER,"
                        + " FOREIGN KEY (up) REFERENCES grandparent (id) ON DELETE CASCADE)",
                "INSERT INTO grandparent SELECT DISTINCT floor(id / 4) FROM w",
                "INSERT INTO parent SELECT id, floor(id / 4) FROM w",
                "ALTER TABLE w ADD FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE");
    }

    /** It makes ancestors anew, which deletes their rows of {@code w}. The other writers put those back. */
    @Override
    public Writers otherPrograms(long seed) {
        return new Writers(1, seed, random -> {
            int up = random.nextInt(Workload.ROWS / 4);
            try (Connection connection = database.connect()) {
                Sql.run(
                        connection,
                        "BEGIN",
                        "DELETE FROM grandparent WHERE id = " + up,
                        "INSERT INTO grandparent VALUES (" + up + ")",
                        IntStream.range(up * 4, up * 4 + 4)
                                .mapToObj(id -> "(" + id + ", " + up + ")")
                                .collect(Collectors.joining(", ", "INSERT INTO parent VALUES ", "")),
                        random.nextInt(10) == 0 ? "ROLLBACK" : "COMMIT");
            } catch (SQLException failure) {
                // A lost connection, a killed one or a deadlock, and never a statement that is wrong.
                assertThat((Throwable) failure)
                        .isNotInstanceOfAny(
                                SQLSyntaxErrorException.class, SQLIntegrityConstraintViolationException.class);
            }
            LockSupport.parkNanos(150_000_000);
            return 0;
        });
    }

    @Override
    public Cause causeAfter(Fault fault, Cause own) {
        return spoilingViews.contains(fault) || fault.equals(ApplicationFaults.DROP_COLUMNS)
                ? own.allowing(
                        CASCADE, Cause.ALL, "a cascade may have committed while no read view could show its rows")
                : own;
    }

    @Override
    public String journalTable() {
        return "CREATE TABLE journal (seq BIGINT PRIMARY KEY AUTO_INCREMENT, listener TEXT, heard LONGTEXT)";
    }

    /** A hand-over moves the relay too, so killing and freezing a JVM strike it. */
    @Override
    public List<Fault> faults() {
        return spoilingViews;
    }

    private static Cause addColumn(Service service) {
        Waits.until(() -> Workload.addColumn(service.app(), service.random()));
        return Cause.NONE;
    }

    private Cause restartAfter(Service.Step end) throws Exception {
        end.run();
        server.start();
        return Cause.NONE;
    }

    /** A connection may end by itself before its turn. */
    private Cause killConnections(Service service) {
        JdbcTemplate admin = database.admin();
        Waits.until(() -> admin.queryForList(
                        "SELECT id FROM information_schema.processlist WHERE user = ?", Long.class, database.name())
                .forEach(id -> admin.execute("KILL " + id)));
        return Cause.NONE;
    }

    private Cause stall(Service service) throws Exception {
        network.goHalfOpen();
        Thread.sleep(service.random().nextInt(7000));
        network.closeHalfOpen();
        return Cause.NONE;
    }

    private Cause optimize(Service service) {
        database.admin().execute("OPTIMIZE TABLE w, " + database.own("observer_log"));
        return Cause.NONE;
    }

    private Cause writeAsStatement(Service service) {
        database.admin().batchUpdate("SET SESSION binlog_format = STATEMENT", service.quietUpdate());
        return Cause.requiring("binlog_format", Cause.ALL);
    }

    /** The server keeps a file until it no longer needs it for recovery, and until its readers have gone. */
    private Cause purge(Service service) throws Exception {
        JdbcTemplate admin = database.admin();
        service.whileDown(() -> {
            database.execute(service.quietUpdate());
            Waits.until(() -> {
                admin.execute("FLUSH BINARY LOGS");
                List<Map<String, Object>> files = admin.queryForList("SHOW BINARY LOGS");
                admin.execute(
                        "PURGE BINARY LOGS TO '" + files.get(files.size() - 1).get("Log_name") + "'");
                assertThat(admin.queryForList("SHOW BINARY LOGS"))
                        .map(file -> file.get("Log_name"))
                        .doesNotContain(files.get(Math.max(0, files.size() - 2)).get("Log_name"));
            });
        });
        return Cause.whileDown("binary log");
    }

    @Override
    public void close() throws IOException, InterruptedException {
        network.close();
        server.close();
    }
}
