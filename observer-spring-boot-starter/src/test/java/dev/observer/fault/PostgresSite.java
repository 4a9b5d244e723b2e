package dev.observer.fault;

import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import dev.observer.support.Relay;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A PostgreSQL server of the run's own, with capture by triggers. This JVM reaches it by way of a network that can stall. */
class PostgresSite implements Site {
    private final PostgresServer server;
    private final PostgresDatabase database;
    private final Relay network;

    PostgresSite() throws IOException {
        this(Map.of());
    }

    PostgresSite(Map<String, String> serverSettings) throws IOException {
        Map<String, String> all = new HashMap<>(serverSettings);
        all.putAll(Map.of("deadlock_timeout", "20ms", "max_wal_size", "64MB", "min_wal_size", "32MB"));
        server = PostgresServer.own(all);
        database = new PostgresDatabase(server);
        network = new Relay(server).withoutRecord();
    }

    @Override
    public String name() {
        return "postgres";
    }

    @Override
    public PostgresDatabase database() {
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
        return "CREATE TABLE journal (seq BIGSERIAL PRIMARY KEY, listener TEXT, heard TEXT)";
    }

    @Override
    public List<Fault> faults() {
        Fault crash = new Fault("crash the server", this::crash);
        Fault killBackends = new Fault("kill backends", this::killBackends);
        List<Fault> faults = new ArrayList<>(List.of(
                crash,
                killBackends,
                ProcessFaults.KILL.then(crash),
                OperatorFaults.PAUSE.then(killBackends),
                new Fault("restart the server", this::restart),
                new Fault("stall the network", this::stall),
                new Fault("VACUUM FULL", this::vacuum)));
        faults.addAll(faultsOfCapture());
        faults.addAll(new PostgresRestores(database).faults());
        return faults;
    }

    List<Fault> faultsOfCapture() {
        return List.of(new Fault("write with the triggers disabled", this::disableTriggers));
    }

    private Cause crash(Service service) throws SQLException {
        server.crash(database);
        return Cause.NONE;
    }

    private Cause killBackends(Service service) {
        database.admin()
                .queryForList(
                        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = ?", database.name());
        return Cause.NONE;
    }

    private Cause restart(Service service) throws IOException {
        server.stop();
        server.start();
        return Cause.NONE;
    }

    private Cause stall(Service service) throws Exception {
        network.goHalfOpen();
        Thread.sleep(service.random().nextInt(7000));
        // As the server's keepalive would, in the end. Until then a stalled writer keeps its locks.
        network.closeHalfOpen();
        return Cause.NONE;
    }

    /** Of every table, Observer's and the catalog's too. It can lose a deadlock. */
    private Cause vacuum(Service service) {
        Waits.until(() -> database.admin().execute("VACUUM FULL"));
        return Cause.NONE;
    }

    private Cause disableTriggers(Service service) {
        Waits.until(() -> database.execute(
                "BEGIN",
                "ALTER TABLE w DISABLE TRIGGER USER",
                service.quietUpdate(),
                "ALTER TABLE w ENABLE TRIGGER USER",
                "COMMIT"));
        return Cause.requiring("triggers were disabled", Cause.ALL);
    }

    @Override
    public void close() throws IOException {
        network.close();
        server.close();
    }
}
