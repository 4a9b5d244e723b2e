package dev.observer.internal.listener;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.internal.hibernate.Entities;
import jakarta.persistence.Entity;
import jakarta.persistence.Table;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.core.env.StandardEnvironment;

class TableOfTypeTest {

    record HTTPRequestLog() {}

    @Entity
    static class PetOwner {}

    @Entity
    static class Breeder extends PetOwner {}

    @Entity(name = "SalesLead")
    static class Lead {}

    @Entity
    @Table(name = "OrderLines", schema = "shop")
    static class Line {}

    @Entity
    @Table(name = "`Order`")
    static class Order {}

    @org.springframework.data.relational.core.mapping.Table(name = "people", schema = "crm")
    record Person() {}

    @org.springframework.data.relational.core.mapping.Table
    record PostalAddress() {}

    @Test
    void namesATableAsJpaAndSpringDataDo() {
        assertThat(Stream.of(
                                HTTPRequestLog.class,
                                PetOwner.class,
                                Breeder.class,
                                Lead.class,
                                Line.class,
                                Order.class,
                                Person.class,
                                PostalAddress.class)
                        .map(type -> TableOfType.of(
                                        type,
                                        "test",
                                        new Entities(new DefaultListableBeanFactory(), new StandardEnvironment()))
                                .toString()))
                .containsExactly(
                        "http_request_log",
                        "pet_owner",
                        "pet_owner",
                        "sales_lead",
                        "shop.order_lines",
                        "\"Order\"",
                        "crm.people",
                        "postal_address");
    }
}
