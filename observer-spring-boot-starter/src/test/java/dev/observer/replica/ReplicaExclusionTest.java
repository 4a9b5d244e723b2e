package dev.observer.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DurableConsumers;
import java.nio.charset.StandardCharsets;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.util.DigestUtils;

/** A replica's {@code exclude-columns} entry that misses its column does not let that column out. */
@ExtendWith(OutputCaptureExtension.class)
class ReplicaExclusionTest {

    private static final String PROPERTY = "observer.replicas.r.exclude-columns";
    private static final String USERS = "CREATE TABLE users (id INTEGER PRIMARY KEY, password_hash TEXT)";
    private static final String ROW = "INSERT INTO users VALUES (1, 'hush')";

    @ParameterizedTest
    @CsvSource({
        "SQLITE_TO_SQLITE, users.pasword_hash",
        "SQLITE_TO_SQLITE, user.password_hash",
        "SQLITE_TO_POSTGRES, *.password",
        "POSTGRES_TO_SQLITE, users.passwordHash"
    })
    void pausesForAMisspeltEntry(Pair.Pairing pairing, String entry) {
        try (Pair pair = new Pair(pairing)) {
            pair.both(USERS);
            pair.start(PROPERTY + "=" + entry).execute(ROW);
            pair.awaitPause(PROPERTY, entry, "users.password_hash");
            pair.awaitRows("SELECT * FROM users");

            pair.start(PROPERTY + "=users.password_hash");
            pair.awaitRows("SELECT * FROM users", "{id=1, password_hash=null}");
        }
    }

    @Test
    void pausesForARenameThatOnlyTheNoteOfFormat2Shows() {
        try (Pair pair = new Pair(Pair.Pairing.SQLITE_TO_SQLITE)) {
            pair.both("CREATE TABLE users (id INTEGER PRIMARY KEY, digest TEXT)");
            pair.start(PROPERTY + "=users.password_hash").awaitDelivery();
            pair.writeWhileDown(ROW);
            String note = Stream.of(
                            "[users.password_hash]",
                            "users.password_hash",
                            "users.password_hash, main.users",
                            "main.users.id")
                    .map(text -> DigestUtils.md5DigestAsHex(("[" + text + "]").getBytes(StandardCharsets.UTF_8)))
                    .collect(Collectors.joining(","));
            pair.source.jdbc().update("UPDATE observer_consumer SET matched_exclusions = ?", note);

            pair.start(PROPERTY + "=users.password_hash");
            pair.awaitPause(PROPERTY, "users.digest");
            pair.awaitRows("SELECT * FROM users");

            pair.start(PROPERTY + "=users.password_hash, users.digest");
            pair.awaitRows("SELECT * FROM users", "{digest=null, id=1}");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SQLITE_TO_SQLITE", "POSTGRES_TO_SQLITE"})
    void goesOnWhereNothingCanGetOut(Pair.Pairing pairing, CapturedOutput output) {
        try (Pair pair = new Pair(pairing)) {
            pair.both("CREATE TABLE t (id INTEGER PRIMARY KEY, phone TEXT, phone2 TEXT, old TEXT)");
            pair.target.execute("ALTER TABLE t ADD COLUMN phone3 TEXT");
            pair.start("observer.exclude-columns=t.phone2", PROPERTY + "=t.phone2, t.phone3, t.old, later.phone")
                    .execute("INSERT INTO t VALUES (1, 'a', 'b', 'c')");
            pair.awaitRows("SELECT phone, old FROM t", "{old=null, phone=a}");
            pair.target.execute("ALTER TABLE t DROP COLUMN old");
            pair.app.execute("ALTER TABLE t DROP COLUMN old", "INSERT INTO t VALUES (2, 'd', 'e')");
            pair.awaitRows("SELECT phone FROM t", "{phone=a}", "{phone=d}");
            pair.app.awaitState(Pair.REPLICA, DurableConsumers.State.ACTIVE);
            assertThat(output)
                    .contains(PROPERTY + " has \"later.phone\"", PROPERTY + " has \"t.old\"")
                    .doesNotContain("has \"t.phone");
        }
    }
}
