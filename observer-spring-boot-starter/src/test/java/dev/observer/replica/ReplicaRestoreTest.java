package dev.observer.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.ChangesMissed;
import dev.observer.support.Ear;
import dev.observer.support.TestApp;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.FileSystemUtils;

/** A restore that leaves no trace in the source, and that only its replicas can notice. */
class ReplicaRestoreTest {

    @TempDir
    Path source;

    @TempDir
    Path elsewhere;

    static class Gaps extends Ear {
        @ChangeListener(tables = "t", durable = "gaps")
        void on(ChangesMissed gap) {
            hear(gap);
        }
    }

    private final Gaps gaps = new Gaps();

    @Test
    void isOneGapForEveryConsumerEachTimeThatTheBackupIsPutBack() throws IOException {
        for (Path file : new Path[] {source.resolve("db"), elsewhere.resolve("a"), elsewhere.resolve("b")}) {
            jdbc(file).execute("CREATE TABLE t (id INTEGER PRIMARY KEY)");
        }
        insert(1);
        FileSystemUtils.copyRecursively(source, elsewhere.resolve("backup"));
        insert(2);
        assertThat(gaps.take()).isEmpty();

        for (int id = 3; id <= 4; id++) {
            FileSystemUtils.deleteRecursively(source);
            FileSystemUtils.copyRecursively(elsewhere.resolve("backup"), source);
            insert(id);
            assertThat(gaps.take()).containsExactly("MISSED t");
        }
    }

    private void insert(int id) {
        try (TestApp app = new TestApp(
                url(source.resolve("db")),
                gaps,
                "observer.replicas.a.url=" + url(elsewhere.resolve("a")),
                "observer.replicas.a.tables=t",
                "observer.replicas.b.url=" + url(elsewhere.resolve("b")),
                "observer.replicas.b.tables=t")) {
            app.jdbc().update("INSERT INTO t VALUES (?)", id);
            for (String target : new String[] {"a", "b"}) {
                TestApp.eventually(() -> assertThat(
                                jdbc(elsewhere.resolve(target)).queryForList("SELECT id FROM t", Integer.class))
                        .containsOnly(1, id));
            }
            app.awaitDelivery();
        }
    }

    private static JdbcTemplate jdbc(Path file) {
        return new JdbcTemplate(new DriverManagerDataSource(url(file)));
    }

    private static String url(Path file) {
        return "jdbc:sqlite:" + file;
    }
}
