#pragma once

#include <optional>

#include "spi/objects.h"

// What the declaration of a class says of whether it is part of a library's tree or list.
namespace jdump::javalib {

/// Whether it has only a few references, each to any object or to a class of its own package. A
/// heap dump has no types of fields, so there only their number counts.
bool couldBeNode(const spi::Class& type);
/// Whether it has a field for any object, or an array of them.
bool hasPayload(const spi::Class& type);
/// Whether `other` is that class, its superclass, or extends one of its superclasses directly. The
/// JDK's classes do not count.
bool isOfSameKind(const spi::Class& type, const spi::Class& other);
/// Whether both are nested in one class.
bool areNestedTogether(const spi::Class& type, const spi::Class& other);
/// Whether it is of the same kind as `other`, and has a field of that very class.
bool declaresLinkTo(const spi::Class& type, const spi::Class& other);
/// For a class whose field leads to nodes: whether it is their collection, and no mere user of it.
bool isContainer(const spi::Class& type, std::string_view field);

/// The field in which a library's collection has its size, by the usual names. Null if it has none.
const spi::Field* sizeFieldOf(const spi::Class& type);

}  // namespace jdump::javalib
