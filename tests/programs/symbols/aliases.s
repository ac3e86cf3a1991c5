# Each pair shares an address. The one called "kept" must name it.
.macro function name, size=16
    .type \name, %function
    .size \name, \size
\name:
.endm

.text
.weak weak_with_a_long_name
function weak_with_a_long_name
function kept_local
.skip 16

.globl kept_global
function local_with_a_long_name
function kept_global
.skip 16

function __underscores_and_a_long_name
function _kept_underscore
.skip 16

function kept_longer
function short
.skip 16

.globl unsized_global
function unsized_global, 0
function kept_sized
.skip 16

stretched_label:
.skip 32

function outer, 48
.skip 16
function inner
.skip 32

.skip 16 # belongs to nothing
function last
.skip 16
