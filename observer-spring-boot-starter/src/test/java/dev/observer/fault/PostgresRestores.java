package dev.observer.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import dev.observer.support.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.FileSystemUtils;

/** The ways in which a PostgreSQL database is replaced by another at its address, mostly by an older one. */
final class PostgresRestores {
    private final PostgresDatabase database;
    private final PostgresServer server;

    PostgresRestores(PostgresDatabase database) {
        this.database = database;
        this.server = database.server();
    }

    List<Fault> faults() {
        return List.of(
                new Fault("promote a lagging standby", this::promoteLagging),
                new Fault("promote a lagging standby while all instances are down", this::promoteWhileDown),
                new Fault("promote a standby that lacks nothing", this::promoteCurrent),
                new Fault("put a copy of the data directory back", this::putCopyBack),
                new Fault("restore a dump", this::restoreDump));
    }

    private Cause promoteLagging(Service service) throws IOException {
        replaceBy(copyData(service));
        promote();
        return Cause.RESTORE;
    }

    private Cause promoteWhileDown(Service service) throws Exception {
        Path copy = copyData(service);
        service.whileDown(() -> {
            replaceBy(copy);
            promote();
        });
        return Cause.RESTORE_WHILE_DOWN;
    }

    private Cause promoteCurrent(Service service) throws IOException {
        server.stop();
        promote();
        return Cause.NONE;
    }

    private Cause putCopyBack(Service service) throws IOException {
        replaceBy(copyData(service));
        server.start();
        return Cause.RESTORE;
    }

    /** The copy lacks a change that the live listener has received. */
    private Path copyData(Service service) throws IOException {
        Path copy = server.data().resolveSibling("copy");
        server.stop();
        FileSystemUtils.copyRecursively(server.data(), copy);
        server.start();
        service.progress(500);
        service.commitAndHear();
        return copy;
    }

    private void replaceBy(Path copy) throws IOException {
        server.stop();
        FileSystemUtils.deleteRecursively(server.data());
        Files.move(copy, server.data());
        Files.setPosixFilePermissions(server.data(), PosixFilePermissions.fromString("rwx------"));
    }

    /** Starts the stopped server as a standby, and promotes it. */
    private void promote() throws IOException {
        Files.createFile(server.data().resolve("standby.signal"));
        server.start();
        assertThat(server.admin("postgres").queryForObject("SELECT pg_promote()", Boolean.class))
                .isTrue();
    }

    /** It is loaded into a new database, which then takes the name of the old. */
    private Cause restoreDump(Service service) throws Exception {
        String dump = service.folder().resolve("dump.sql").toString();
        String address = database.url().substring("jdbc:".length());
        // It fails if a migration drops a column under it.
        Waits.until(() -> Program.run("pg_dump", address, "--no-owner", "--no-privileges", "--file", dump));
        service.commitAndHear();
        JdbcTemplate admin = server.admin("postgres");
        admin.execute(
                "CREATE DATABASE restored OWNER " + database.name() + " TEMPLATE template0 LOCALE 'C' ENCODING 'UTF8'");
        Program.run("psql", address.replace("/" + database.name() + "?", "/restored?"), "--file", dump);
        admin.execute("ALTER DATABASE " + database.name() + " ALLOW_CONNECTIONS false");
        Waits.until(() -> {
            // FORCE would not end a replication stream.
            admin.queryForList(
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = ?", database.name());
            admin.execute("DROP DATABASE " + database.name());
        });
        admin.execute("ALTER DATABASE restored RENAME TO " + database.name());
        return Cause.RESTORE.allowing(
                "schema change",
                Cause.DURABLE,
                "a dump numbers anew the columns that were added after one was dropped");
    }
}
