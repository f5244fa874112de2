" Highlighting for .mbr rule files.
if exists("b:current_syntax")
  finish
endif

" The dot keeps `if.always` from reading as a keyword.
syntax iskeyword @,48-57,_,.
syntax keyword mbrKeyword version use operator rule set doc ask tags weight in support seen example
syntax keyword mbrKeyword where scale when match apply at outermost limit
syntax keyword mbrKeyword pack license licence link as condition deprecated fix also every needs
syntax keyword mbrKeyword find message severity paths
syntax keyword mbrOperator and or not is has matches names imported defined inside holds from
syntax keyword mbrConstant none header body block statement
syntax keyword mbrNest module class def if for while try with assert import
syntax match mbrNumber "\<\d\+\(\.\d\+\)\=\>"
syntax match mbrHole "\$\$\=\h\w*\|\${[^}`]*}"
syntax match mbrComment "#.*" contains=@Spell
syntax region mbrString start=+"+ skip=+\\.+ end=+"+ oneline
syntax region mbrRegex start=+/+ skip=+\\.+ end=+/+ oneline
syntax region mbrPython start=+`+ end=+`+ oneline contains=mbrHole
syntax region mbrPython start=+\z(`\{3,}\)+ end=+\z1+ contains=mbrHole
syntax sync match mbrSync grouphere NONE "^}$"

highlight default link mbrKeyword Keyword
highlight default link mbrOperator Operator
highlight default link mbrConstant Constant
highlight default link mbrNest Type
highlight default link mbrNumber Number
highlight default link mbrHole Identifier
highlight default link mbrComment Comment
highlight default link mbrString String
highlight default link mbrRegex Special
highlight default link mbrPython PreProc

let b:current_syntax = "mbr"
