package dev.observer.contract;

import static dev.observer.support.TestApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.internal.durable.admin.ConsumerAdmin;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import org.junit.jupiter.api.Test;

/** What an operator is shown of an event that keeps failing. */
@OnDatabases
class FailingContract extends ContractTest {

    @Test
    void showsTheAttemptsTheFirstFailureAndTheNextTry() {
        DurableContract.Index index = new DurableContract.Index();
        index.failOn("poison");
        TestApp app = startWithTable(index, "observer.retry.initial-delay=20ms");
        ConsumerAdmin admin = (ConsumerAdmin) app.consumers();
        app.execute("INSERT INTO t VALUES (1, 'poison')");
        eventually(() -> assertThat(admin.failing("index")).isPresent());
        var early = admin.failing("index").orElseThrow().attempts();
        eventually(
                () -> assertThat(admin.failing("index").orElseThrow().attempts().count())
                        .isGreaterThan(early.count()));
        var later = admin.failing("index").orElseThrow().attempts();
        assertThat(later.firstFailedAt()).isEqualTo(early.firstFailedAt()).isBefore(early.nextTryAt());
        assertThat(later.nextTryAt()).isAfter(early.nextTryAt());
    }
}
