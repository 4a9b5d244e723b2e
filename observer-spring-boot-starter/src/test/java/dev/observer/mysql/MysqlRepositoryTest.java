package dev.observer.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.contract.RepositoryContract;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@Tag("mysql")
class MysqlRepositoryTest extends RepositoryContract {

    @Override
    protected TestDatabase newDatabase() {
        return new MysqlDatabase();
    }

    @Override
    protected String generatedKey() {
        return "BIGINT AUTO_INCREMENT PRIMARY KEY";
    }

    @Override
    protected List<String> timeTypes() {
        return List.of("DATETIME(6)", "DATETIME", "TIMESTAMP", "TIMESTAMP(3)");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void warnsOnlyWhereTablesAreToBeObserved(CapturedOutput output) {
        startWithItems();
        items.touch(1);
        assertThat(output).doesNotContain("publishes no events");

        start();
        assertThat(output.getAll()).containsOnlyOnce("publishes no events");
    }
}
