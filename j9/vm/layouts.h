#pragma once

#include "j9/vm/ddr_lookups.h"

namespace jdump::j9 {

/// The parts of the DDR blob that are needed for each frame, method or class. What is read only
/// once or twice is asked of the Ddr by name.
struct Layouts {
  const Ddr& blob;

  struct JavaVm {
    const Ddr& ddr;
    DdrField dCacheLineSize{ddr, "J9JavaVM::dCacheLineSize"};
    DdrField hiddenLockwordFieldShape{ddr, "J9JavaVM::hiddenLockwordFieldShape"};
    DdrField hiddenFinalizeLinkFieldShape{ddr, "J9JavaVM::hiddenFinalizeLinkFieldShape"};
    DdrField hiddenInstanceFields{ddr, "J9JavaVM::hiddenInstanceFields"};
  } javaVm{blob};

  struct Thread {
    const Ddr& ddr;
    DdrField entryLocalStorage{ddr, "J9VMThread::entryLocalStorage"};
  } thread{blob};

  struct Continuation {
    const Ddr& ddr;
    DdrField i2jState{ddr, "J9VMContinuation::i2jState"};
    DdrField oldEntryLocalStorage{ddr, "J9VMContinuation::oldEntryLocalStorage"};
    DdrField stackObject{ddr, "J9VMContinuation::stackObject"};
  } continuation{blob};

  struct EntryStorage {
    const Ddr& ddr;
    DdrField machineSPSaveSlot{ddr, "J9VMEntryLocalStorage::machineSPSaveSlot"};
  } entryStorage{blob};

  struct MonitorRecord {
    const Ddr& ddr;
    DdrField next{ddr, "J9MonitorEnterRecord::next"};
    DdrField arg0EA{ddr, "J9MonitorEnterRecord::arg0EA"};
    DdrField dropEnterCount{ddr, "J9MonitorEnterRecord::dropEnterCount"};
    DdrField object{ddr, "J9MonitorEnterRecord::object"};
  } monitorRecord{blob};

  struct RamClass {
    const Ddr& ddr;
    DdrField totalInstanceSize{ddr, "J9Class::totalInstanceSize"};
    DdrField lockOffset{ddr, "J9Class::lockOffset"};
    DdrField classDepthAndFlags{ddr, "J9Class::classDepthAndFlags"};
    DdrField finalizeLinkOffset{ddr, "J9Class::finalizeLinkOffset"};
    DdrField backfillOffset{ddr, "J9Class::backfillOffset"};
    DdrField romClass{ddr, "J9Class::romClass"};
    DdrField classObject{ddr, "J9Class::classObject"};
    DdrField initializeStatus{ddr, "J9Class::initializeStatus"};
    DdrField ramStatics{ddr, "J9Class::ramStatics"};
  } ramClass{blob};

  struct ArrayClass {
    const Ddr& ddr;
    DdrField componentType{ddr, "J9ArrayClass::componentType"};
  } arrayClass{blob};

  struct RomClass {
    const Ddr& ddr;
    DdrField optionalFlags{ddr, "J9ROMClass::optionalFlags"};
    DdrField optionalInfo{ddr, "J9ROMClass::optionalInfo"};
    DdrField extraModifiers{ddr, "J9ROMClass::extraModifiers"};
    DdrField className{ddr, "J9ROMClass::className"};
    DdrField romSize{ddr, "J9ROMClass::romSize"};
    DdrField romFields{ddr, "J9ROMClass::romFields"};
    DdrField romFieldCount{ddr, "J9ROMClass::romFieldCount"};
  } romClass{blob};

  struct FieldShape {
    const Ddr& ddr;
    DdrNumber size = DdrNumber::sizeOf(ddr, "J9ROMFieldShape");
    DdrField modifiers{ddr, "J9ROMFieldShape::modifiers"};
  } fieldShape{blob};

  struct HiddenField {
    const Ddr& ddr;
    DdrField next{ddr, "J9HiddenInstanceField::next"};
    DdrField className{ddr, "J9HiddenInstanceField::className"};
    DdrField shape{ddr, "J9HiddenInstanceField::shape"};
  } hiddenField{blob};

  struct ConstantPool {
    const Ddr& ddr;
    DdrField ramClass{ddr, "J9ConstantPool::ramClass"};
  } constantPool{blob};

  struct RamMethod {
    const Ddr& ddr;
    DdrField constantPool{ddr, "J9Method::constantPool"};
    DdrField bytecodes{ddr, "J9Method::bytecodes"};
  } ramMethod{blob};

  struct RomMethod {
    const Ddr& ddr;
    DdrNumber size = DdrNumber::sizeOf(ddr, "J9ROMMethod");
    DdrField modifiers{ddr, "J9ROMMethod::modifiers"};
    DdrField argCount{ddr, "J9ROMMethod::argCount"};
    DdrField tempCount{ddr, "J9ROMMethod::tempCount"};
    DdrField bytecodeSizeLow{ddr, "J9ROMMethod::bytecodeSizeLow"};
    DdrField bytecodeSizeHigh{ddr, "J9ROMMethod::bytecodeSizeHigh"};
  } romMethod{blob};

  struct JitConfig {
    const Ddr& ddr;
    DdrField i2jReturnTable{ddr, "J9JITConfig::i2jReturnTable"};
    DdrField translationArtifacts{ddr, "J9JITConfig::translationArtifacts"};
  } jitConfig{blob};

  struct Tree {
    const Ddr& ddr;
    DdrField rootNode{ddr, "J9AVLTree::rootNode"};
  } tree{blob};

  struct JitTable {
    const Ddr& ddr;
    DdrField start{ddr, "J9JITHashTable::start"};
    DdrField end{ddr, "J9JITHashTable::end"};
    DdrField buckets{ddr, "J9JITHashTable::buckets"};
  } jitTable{blob};

  struct JitMetadata {
    const Ddr& ddr;
    DdrField startPC{ddr, "J9JITExceptionTable::startPC"};
    DdrField endWarmPC{ddr, "J9JITExceptionTable::endWarmPC"};
    DdrField startColdPC{ddr, "J9JITExceptionTable::startColdPC"};
    DdrField endPC{ddr, "J9JITExceptionTable::endPC"};
    DdrField totalFrameSize{ddr, "J9JITExceptionTable::totalFrameSize"};
    DdrField ramMethod{ddr, "J9JITExceptionTable::ramMethod"};
    DdrField gcStackAtlas{ddr, "J9JITExceptionTable::gcStackAtlas"};
    DdrField flags{ddr, "J9JITExceptionTable::flags"};
    DdrField inlinedCalls{ddr, "J9JITExceptionTable::inlinedCalls"};
  } jitMetadata{blob};

  struct StackAtlas {
    const Ddr& ddr;
    DdrNumber size = DdrNumber::sizeOf(ddr, "J9JITStackAtlas");
    DdrField internalPointerMap{ddr, "J9JITStackAtlas::internalPointerMap"};
    DdrField numberOfMaps{ddr, "J9JITStackAtlas::numberOfMaps"};
    DdrField numberOfParmSlots{ddr, "J9JITStackAtlas::numberOfParmSlots"};
    DdrField parmBaseOffset{ddr, "J9JITStackAtlas::parmBaseOffset"};
    DdrField localBaseOffset{ddr, "J9JITStackAtlas::localBaseOffset"};
    DdrField numberOfMapBytes{ddr, "J9JITStackAtlas::numberOfMapBytes"};
  } stackAtlas{blob};

  struct Decompilation {
    const Ddr& ddr;
    DdrField pcAddress{ddr, "J9JITDecompilationInfo::pcAddress"};
    DdrField pc{ddr, "J9JITDecompilationInfo::pc"};
    DdrField next{ddr, "J9JITDecompilationInfo::next"};
  } decompilation{blob};

  struct Flags {
    const Ddr& ddr;
    DdrNumber classDepthMask = DdrNumber::constant(ddr, "J9AccClassDepthMask");
    DdrNumber classIsContended = DdrNumber::constant(ddr, "J9AccClassIsContended");
    DdrNumber codeHasTypeAnnotations =
        DdrNumber::constant(ddr, "CFR_METHOD_EXT_HAS_CODE_TYPE_ANNOTATIONS");
    DdrNumber emptyMethod = DdrNumber::constant(ddr, "J9AccEmptyMethod");
    DdrNumber fieldFlagConstant = DdrNumber::constant(ddr, "J9FieldFlagConstant");
    DdrNumber fieldFlagHasFieldAnnotations =
        DdrNumber::constant(ddr, "J9FieldFlagHasFieldAnnotations");
    DdrNumber fieldFlagHasGenericSignature =
        DdrNumber::constant(ddr, "J9FieldFlagHasGenericSignature");
    DdrNumber fieldFlagHasTypeAnnotations =
        DdrNumber::constant(ddr, "J9FieldFlagHasTypeAnnotations");
    DdrNumber fieldFlagObject = DdrNumber::constant(ddr, "J9FieldFlagObject");
    DdrNumber fieldSizeDouble = DdrNumber::constant(ddr, "J9FieldSizeDouble");
    DdrNumber methodFrameIteratorSkip = DdrNumber::constant(ddr, "J9AccMethodFrameIteratorSkip");
    DdrNumber methodHasDebugInfo = DdrNumber::constant(ddr, "J9AccMethodHasDebugInfo");
    DdrNumber methodHasDefaultAnnotation =
        DdrNumber::constant(ddr, "J9AccMethodHasDefaultAnnotation");
    DdrNumber methodHasExceptionInfo = DdrNumber::constant(ddr, "J9AccMethodHasExceptionInfo");
    DdrNumber methodHasExtendedModifiers =
        DdrNumber::constant(ddr, "J9AccMethodHasExtendedModifiers");
    DdrNumber methodHasGenericSignature =
        DdrNumber::constant(ddr, "J9AccMethodHasGenericSignature");
    DdrNumber methodHasMethodAnnotations =
        DdrNumber::constant(ddr, "J9AccMethodHasMethodAnnotations");
    DdrNumber methodHasParameterAnnotations =
        DdrNumber::constant(ddr, "J9AccMethodHasParameterAnnotations");
    DdrNumber methodHasTypeAnnotations =
        DdrNumber::constant(ddr, "CFR_METHOD_EXT_HAS_METHOD_TYPE_ANNOTATIONS");
    DdrNumber methodObjectConstructor = DdrNumber::constant(ddr, "J9AccMethodObjectConstructor");
    DdrNumber virtualThreadSuspended =
        DdrNumber::constant(ddr, "J9_VIRTUALTHREAD_INTERNAL_STATE_SUSPENDED");
  } flags{blob};
};

}  // namespace jdump::j9
