package dev.observer.postgres;

import static dev.observer.support.TestApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.RowChange;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import dev.observer.support.TestApp;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Under TLS a socket cannot tell what has arrived without reading it. This needs {@code openssl}. */
@Tag("logical")
class LogicalTlsTest {

    private static final int COMMITS = 3000;

    @Test
    void aBacklogIsStoredInBatchesAndHintsReachAnotherInstance(@TempDir Path folder) throws Exception {
        try (PostgresServer server = PostgresServer.own(withCertificate(folder));
                PostgresDatabase database = PostgresDatabase.logical(server)) {
            database.execute(PostgresTest.TABLE);
            String url = database.url() + "&sslmode=require";
            Object[] settings = {LogicalTest.LOGICAL, "observer.tables=t", "observer.poll-interval=1h"};
            try (TestApp relaying = new TestApp(url, settings);
                    TestApp other = new TestApp(url, settings)) {
                database.execute("DO $$ BEGIN FOR i IN 1.." + COMMITS
                        + " LOOP INSERT INTO t VALUES (i); COMMIT; END LOOP; END $$");

                for (TestApp app : List.of(relaying, other)) {
                    List<Object> heard = new ArrayList<>();
                    eventually(() -> {
                        app.eventsSoFar().stream()
                                .filter(RowChange.class::isInstance)
                                .forEach(heard::add);
                        assertThat(heard).hasSize(COMMITS);
                    });
                }
                assertThat(database.jdbc()
                                .queryForObject("SELECT count(DISTINCT xmin::text) FROM observer.tx", Integer.class))
                        .isLessThan(COMMITS / 10);
            }
        }
    }

    private static Map<String, String> withCertificate(Path folder) throws Exception {
        Path key = folder.resolve("key.pem");
        Path certificate = folder.resolve("certificate.pem");
        Process openssl = new ProcessBuilder(
                        "openssl",
                        "req",
                        "-x509",
                        "-newkey",
                        "rsa:2048",
                        "-nodes",
                        "-subj",
                        "/CN=localhost",
                        "-keyout",
                        key.toString(),
                        "-out",
                        certificate.toString())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        assertThat(openssl.waitFor()).isZero();
        Files.setPosixFilePermissions(key, PosixFilePermissions.fromString("rw-------"));
        Map<String, String> settings = new HashMap<>(PostgresServer.LOGICAL_SETTINGS);
        settings.putAll(Map.of("ssl", "on", "ssl_key_file", key.toString(), "ssl_cert_file", certificate.toString()));
        return settings;
    }
}
