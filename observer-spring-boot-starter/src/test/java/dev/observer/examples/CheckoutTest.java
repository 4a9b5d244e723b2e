package dev.observer.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.test.MessageRecorder;
import dev.observer.test.RecordMessages;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.jdbc.test.autoconfigure.JdbcTest;
import org.springframework.context.annotation.Import;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

@JdbcTest
@RecordMessages
@Import(Checkout.class)
@Transactional(propagation = Propagation.NOT_SUPPORTED)
class CheckoutTest {
    @Test
    void announcesOnlyTheOrderThatIsStored(@Autowired Checkout checkout, @Autowired MessageRecorder messages) {
        checkout.place(1, "ann", 30);
        assertThatThrownBy(() -> checkout.place(2, null, 30)).isInstanceOf(DataAccessException.class);

        assertThat(messages.published(Checkout.OrderPlaced.class)).containsExactly(new Checkout.OrderPlaced(1));
    }
}
