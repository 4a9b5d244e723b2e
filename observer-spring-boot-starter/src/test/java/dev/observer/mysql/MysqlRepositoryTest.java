package dev.observer.mysql;

import static dev.observer.support.Backend.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.contract.RepositoryFixture;
import dev.observer.support.OnDatabases;
import org.junit.jupiter.api.Test;

@OnDatabases(MYSQL)
class MysqlRepositoryTest extends RepositoryFixture {

    @Test
    void installsNothingWhereNothingIsObserved() {
        startWithItems();
        items.touch(1);

        assertThat(database.jdbc().queryForList("SHOW DATABASES", String.class))
                .noneMatch(name -> name.endsWith("_observer"));
    }
}
