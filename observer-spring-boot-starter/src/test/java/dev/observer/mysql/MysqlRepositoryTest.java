package dev.observer.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.contract.RepositoryContract;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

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
    void installsNothingWhereNothingIsObserved() {
        startWithItems();
        items.touch(1);

        assertThat(database.jdbc().queryForList("SHOW DATABASES", String.class))
                .noneMatch(name -> name.endsWith("_observer"));
    }
}
