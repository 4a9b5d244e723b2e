package dev.observer.contract;

import static org.hibernate.annotations.CacheConcurrencyStrategy.NONSTRICT_READ_WRITE;
import static org.hibernate.annotations.CacheConcurrencyStrategy.READ_WRITE;

import jakarta.persistence.AttributeConverter;
import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.IdClass;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OrderBy;
import jakarta.persistence.PrimaryKeyJoinColumn;
import jakarta.persistence.SecondaryTable;
import jakarta.persistence.Table;
import jakarta.persistence.Version;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.NaturalId;
import org.hibernate.annotations.NaturalIdCache;

/** The mappings of {@link HibernateCacheContract}. */
final class CachedEntities {

    private CachedEntities() {}

    @Entity(name = "Vet")
    @Cache(usage = READ_WRITE, region = "vets")
    @NaturalIdCache(region = "licences")
    @SecondaryTable(name = "vet_detail", pkJoinColumns = @PrimaryKeyJoinColumn(name = "vet"))
    static class Vet {
        @Id
        long id;

        @Version
        int version;

        String name;

        @NaturalId(mutable = true)
        Integer licence;

        @Column(table = "vet_detail")
        String phone;

        @ElementCollection
        @Cache(usage = READ_WRITE, region = "skills")
        @CollectionTable(name = "skill", joinColumns = @JoinColumn(name = "vet"))
        @Column(name = "name")
        Set<String> skills;

        @ElementCollection
        @Cache(usage = READ_WRITE, region = "fines")
        @CollectionTable(name = "fine", joinColumns = @JoinColumn(name = "licence", referencedColumnName = "licence"))
        @Column(name = "amount")
        Set<Integer> fines;

        @OneToMany(mappedBy = "vet")
        @Cache(usage = READ_WRITE, region = "patients")
        Set<Pet> patients;

        @ManyToMany
        @OrderBy("name")
        @Cache(usage = NONSTRICT_READ_WRITE, region = "favourites")
        @JoinTable(
                name = "favourite",
                joinColumns = @JoinColumn(name = "vet"),
                inverseJoinColumns = @JoinColumn(name = "pet"))
        List<Pet> favourites;
    }

    @Entity(name = "Pet")
    static class Pet {
        @Id
        long id;

        String name;

        @ManyToOne(fetch = FetchType.LAZY)
        Vet vet;
    }

    @Entity(name = "Tag")
    @Table(name = "`Odd Tag`")
    @Cache(usage = NONSTRICT_READ_WRITE, region = "tags")
    static class Tag {
        @Id
        @Column(name = "`Its Id`")
        UUID id;

        String name;
    }

    enum Wing {
        EAST,
        WEST
    }

    static class WingNumbers implements AttributeConverter<Wing, Integer> {
        @Override
        public Integer convertToDatabaseColumn(Wing wing) {
            return wing == null ? null : wing.ordinal() + 10;
        }

        @Override
        public Wing convertToEntityAttribute(Integer number) {
            return number == null ? null : Wing.values()[number - 10];
        }
    }

    @Embeddable
    record RoomId(@Convert(converter = WingNumbers.class) Wing wing, int door) implements Serializable {}

    @Entity(name = "Room")
    @Cache(usage = READ_WRITE, region = "rooms")
    static class Room {
        @EmbeddedId
        RoomId id;

        String name;

        @ElementCollection
        @Cache(usage = READ_WRITE, region = "tools")
        @CollectionTable(
                name = "tool",
                joinColumns = {
                    @JoinColumn(name = "w", referencedColumnName = "wing"),
                    @JoinColumn(name = "d", referencedColumnName = "door")
                })
        @Column(name = "name")
        Set<String> tools;
    }

    record ShiftId(int week, int slot) implements Serializable {}

    @Entity(name = "Shift")
    @IdClass(ShiftId.class)
    @Cache(usage = READ_WRITE, region = "shifts")
    static class Shift {
        @Id
        int week;

        @Id
        int slot;

        String name;
    }

    @Embeddable
    record DoseId(@ManyToOne Pet pet, int turn) implements Serializable {}

    @Entity(name = "Dose")
    @Cache(usage = READ_WRITE, region = "doses")
    static class Dose {
        @EmbeddedId
        DoseId id;

        String name;
    }

    @Entity(name = "Bill")
    @Inheritance(strategy = InheritanceType.JOINED)
    @Cache(usage = READ_WRITE, region = "bills")
    static class Bill {
        @Id
        long id;
    }

    @Entity(name = "Refund")
    @PrimaryKeyJoinColumn(name = "bill")
    static class Refund extends Bill {
        String name;
    }

    @Entity(name = "Vehicle")
    @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
    @Cache(usage = READ_WRITE, region = "vehicles")
    abstract static class Vehicle {
        @Id
        long id;

        String name;
    }

    @Entity(name = "Van")
    static class Van extends Vehicle {}

    @Entity(name = "Bike")
    static class Bike extends Vehicle {}

    @Entity(name = "Drug")
    @Cache(usage = READ_WRITE, region = "drugs")
    static class Drug {
        @Id
        String id;
    }

    @Entity(name = "Pill")
    static class Pill extends Drug {
        String name;
    }
}
