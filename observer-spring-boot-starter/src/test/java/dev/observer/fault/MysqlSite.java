package dev.observer.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.MysqlDatabase;
import dev.observer.support.MysqlServer;
import dev.observer.support.Relay;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.JdbcTemplate;

/** A MariaDB or MySQL server of the run's own. This JVM reaches it by way of a network that can stall. */
final class MysqlSite implements Site {
    private final MysqlServer server = MysqlServer.own();
    private final MysqlDatabase database = new MysqlDatabase(server);
    private final Relay network;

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

    @Override
    public List<String> settings() {
        return List.of();
    }

    @Override
    public String journalTable() {
        return "CREATE TABLE journal (seq BIGINT PRIMARY KEY AUTO_INCREMENT, listener TEXT, heard LONGTEXT)";
    }

    /** A hand-over moves the relay too, so killing and freezing a JVM strike it. */
    @Override
    public List<Fault> faults() {
        return List.of(
                new Fault("crash the server", service -> restartAfter(server::crash)),
                new Fault("restart the server", service -> restartAfter(server::stop)),
                new Fault("kill connections", this::killConnections),
                new Fault("stall the network", this::stall),
                new Fault("OPTIMIZE TABLE", this::optimize),
                new Fault("write in statement format", this::writeAsStatement),
                new Fault("purge the binary log while all instances are down", this::purge));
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
        return Cause.ofAll("binlog_format");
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
        return new Cause("binary log", Cause.ALL, Cause.DURABLE);
    }

    @Override
    public void close() throws IOException, InterruptedException {
        network.close();
        server.close();
    }
}
