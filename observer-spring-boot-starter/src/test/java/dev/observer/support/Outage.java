package dev.observer.support;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;

/** A way to a database that is closed at first: a relay to a server, or a folder that is not mounted yet. */
public record Outage(String url, AutoCloseable ending, AutoCloseable resource) implements AutoCloseable {

    public static Outage of(TestDatabase database) throws IOException {
        if (database instanceof SqliteDatabase sqlite) {
            Path mount = sqlite.file("mount");
            return new Outage(
                    sqlite.url().replace("app.db", "mount/app.db"),
                    () -> Files.createSymbolicLink(mount, mount.getParent()),
                    () -> Files.deleteIfExists(mount));
        }
        URI server = URI.create(database.url().substring("jdbc:".length()));
        Relay relay = new Relay(server.getHost(), server.getPort());
        return new Outage(
                database.url().replace(server.getAuthority(), "127.0.0.1:" + relay.port()),
                relay.refuseConnections()::run,
                relay);
    }

    public void end() throws Exception {
        ending.close();
    }

    @Override
    public void close() throws Exception {
        resource.close();
    }
}
