package dev.observer.autoconfigure

import dev.observer.Row
import dev.observer.examples.OrderId
import java.util.UUID
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatIllegalArgumentException
import org.junit.jupiter.api.Test

class KotlinTypesTest {
    @JvmInline
    value class Email(val text: String) {
        init {
            require("@" in text) { "$text is no address" }
        }
    }

    @JvmInline value class Token(val value: UUID)

    private data class Customer(
        val id: OrderId,
        val email: Email?,
        val last: OrderId? = OrderId(9),
        val token: Token? = null,
        val orders: List<OrderId> = listOf(),
        val visits: Int = 3,
    ) {
        var first: OrderId = OrderId(0)
    }

    private fun customer(vararg columns: Pair<String, Any?>) = Row.of(mapOf(*columns)).`as`(Customer::class.java)

    @Test
    fun fillsValueClasses() {
        val token = UUID.randomUUID()

        val customer =
            customer("id" to 1, "email" to "a@b", "last" to 2, "token" to "$token", "orders" to listOf(4), "first" to 5)

        assertThat(customer).isEqualTo(Customer(OrderId(1), Email("a@b"), OrderId(2), Token(token), listOf(OrderId(4))))
        assertThat(customer.first).isEqualTo(OrderId(5))
    }

    @Test
    fun takesADefaultForAMissingColumnAndNotForNull() {
        assertThat(customer("id" to 1)).isEqualTo(Customer(OrderId(1), null))
        assertThat(customer("id" to 1, "email" to null, "last" to null)).isEqualTo(Customer(OrderId(1), null, null))
    }

    @Test
    fun namesWhatCannotBeNull() {
        assertThatIllegalArgumentException()
            .isThrownBy { customer("id" to 1, "email" to "secret@b", "visits" to null) }
            .withMessageContaining("visits cannot be null, but column \"visits\" is NULL")
            .withMessageNotContaining("secret")
        assertThatIllegalArgumentException()
            .isThrownBy { customer("visits" to 1) }
            .withMessageContaining("id cannot be null, but this row has no column for it")
    }

    @Test
    fun keepsARefusedValueOutOfTheError() {
        assertThatIllegalArgumentException()
            .isThrownBy { customer("id" to 1, "email" to "secret") }
            .withMessageContaining("Column \"email\"")
            .withMessageNotContaining("secret")
            .withNoCause()
    }
}
